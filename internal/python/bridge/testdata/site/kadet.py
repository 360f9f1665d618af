"""A test double for the kadet package, with just what purser's stand-in relies on."""

ABORT_EXCEPTION_TYPE = ValueError


class Dict(dict):
    def __init__(self, entries=(), default_box=True):
        self.__dict__["lazy"] = default_box
        for key, item in dict(entries).items():
            self[key] = Dict(item, default_box) if isinstance(item, dict) else item

    def __getattr__(self, key):
        if key not in self:
            if not self.lazy:
                raise AttributeError(key)
            self[key] = Dict()
        return self[key]

    def __setattr__(self, key, item):
        self[key] = item


class Part:
    def __init__(self, **fields):
        vars(self).update(fields, root=Dict())
        for hook in ("new", "body"):
            getattr(self, hook, lambda: None)()


class BaseModel(Part):
    pass


class BaseObj(Part):
    @classmethod
    def from_dict(cls, entries):
        made = cls()
        made.root = Dict(entries)
        return made
