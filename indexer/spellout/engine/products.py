"""The engines that spellout works with."""

from typing import Literal

Kind = Literal["elasticsearch", "opensearch"]

PRODUCT_NAMES = {"elasticsearch": "Elasticsearch", "opensearch": "OpenSearch"}
# From the first version up to, and not including, the second.
SUPPORTED_VERSIONS = {"elasticsearch": ((8, 18), (10,)), "opensearch": ((2, 19), (4,))}
