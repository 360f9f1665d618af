"""Helm charts as kadet objects."""

from purser_bridge.chart import HelmChart

__all__ = ["HelmChart"]
