"""Signing requests to Amazon OpenSearch Service (SigV4)."""

from collections.abc import Callable
from typing import Any

from spellout.errors import InputError, InstallError
from spellout.extras import install_command


def aws_signer(region: str) -> Callable[..., Any]:
    """With the credentials that AWS's own tools would find, renewed as they expire."""
    from opensearchpy import Urllib3AWSV4SignerAuth

    try:
        from botocore.exceptions import BotoCoreError
        from botocore.session import Session
    except ImportError:
        raise InstallError(f"Signing for AWS needs botocore; run `{install_command('aws')}`.") from None
    try:
        credentials = Session().get_credentials()
    except BotoCoreError as error:
        raise InputError(f"The AWS credentials cannot be read ({error}); check AWS_PROFILE.") from None
    if credentials is None:
        raise InputError(
            "There are no AWS credentials; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return Urllib3AWSV4SignerAuth(credentials, region, "es")
