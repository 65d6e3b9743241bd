"""Fill an HTML template. Everything that is put in stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from gate.reports.figures import percent


@cache
def environment_of(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, thousands="{:,}".format)
    return environment


def render(template: str, **context: object) -> str:
    return environment_of("gate.reports").get_template(template).render(**context)
