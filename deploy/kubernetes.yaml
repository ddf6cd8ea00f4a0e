# `spellout run` in Kubernetes. It needs the secrets spellout and spellout-tls. See docs/operations.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: spellout-model
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spellout
spec:
  # More replicas need a ReadWriteMany volume that has file locks. All annotate, and one is the keeper.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: spellout }
  template:
    metadata:
      labels: { app: spellout }
    spec:
      automountServiceAccountToken: false
      # Or the service below would set variables whose names begin like spellout's own.
      enableServiceLinks: false
      # Longer than the annotator takes to finish the requests in progress.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: spellout
          # Built from docker/Dockerfile with --target annotator.
          image: registry.example.com/spellout:0.3.0
          # Name your own index, and the documents that everyone may read. If that is all of them, give --all-readable.
          args:
            - run
            - wiki
            - '--query={"term": {"visibility": "public"}}'
            - --learn-every=24h
            - --host=0.0.0.0
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
          envFrom:
            - secretRef: { name: spellout }
          ports:
            - { name: https, containerPort: 8750 }
          # The probes ask only the annotator: trouble with the cluster must not restart it.
          startupProbe:
            httpGet: { path: /health, port: https, scheme: HTTPS }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /health, port: https, scheme: HTTPS }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health, port: https, scheme: HTTPS }
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 1Gi }
            # Learning takes most of this.
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: model, mountPath: /model }
            - { name: tls, mountPath: /tls, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: model
          persistentVolumeClaim: { claimName: spellout-model }
        - name: tls
          secret: { secretName: spellout-tls }
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: spellout
spec:
  selector: { app: spellout }
  ports:
    - { name: https, port: 8750, targetPort: https }
