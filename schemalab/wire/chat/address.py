import re

from schemalab.wire.address import Address, Route


class ChatRoute(Route):
    def read(self, url: str) -> Address | None:
        """A deployment in the path stands for the model, which the body may then leave out."""
        address = super().read(url)
        deployment = address and re.search(r"/deployments/([^/?]+)", address.base_url)
        return address._replace(model=deployment[1]) if address and deployment else address
