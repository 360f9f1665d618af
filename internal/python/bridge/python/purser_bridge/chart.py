"""HelmChart. It has a module of its own because defining it imports kadet."""

from typing import Any, Optional

from kadet import BaseModel, BaseObj

from kapitan.errors import HelmTemplateError

from .channel import call
from .observe import seen


class HelmChart(BaseModel):  # type: ignore[misc]
    """The objects that a chart renders, in root under NAME-KIND."""

    chart_dir: str
    helm_params: dict[Any, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    helm_values: dict[Any, Any] = {}  # noqa: RUF012
    helm_path: Optional[str] = None

    def new(self) -> None:
        for document in self.load_chart():
            kind = document["kind"].replace(":", "-")
            self.root[f"{document['metadata']['name']}-{kind}".lower()] = BaseObj.from_dict(document)

    def load_chart(self) -> list[Any]:
        chart = (seen.lend(self.chart_dir), self.helm_params, self.helm_values, self.helm_path)
        documents: list[Any] = call("helm_template", *chart, raises=HelmTemplateError)
        return documents
