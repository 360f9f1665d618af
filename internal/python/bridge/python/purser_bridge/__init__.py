"""The Python side of purser's bridge. The kapitan package beside it is what users import."""
