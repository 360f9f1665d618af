"""The exceptions that components raise and catch."""


class KapitanError(Exception):
    """The base of the others."""


class CompileError(KapitanError):
    """A target cannot be compiled."""


class HelmTemplateError(KapitanError):
    """helm could not render a chart."""
