"""The part of Kapitan's Python package that components import, answered by purser."""
