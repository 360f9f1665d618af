package bridge

import (
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

const modelsPreamble = `
import abc, copy, functools, sys, threading, kadet, pydantic
from typing import *
from kapitan.inputs.kadet import current_target
from pydantic import Field, field_validator, model_validator
from pydantic.alias_generators import to_camel
postponed = sys.modules["purser_bridge.postponed"]
if current_target.get() == "b":
    postponed._give_up(kadet.BaseModel)
class Base(kadet.BaseModel):
    n: int = 1
    tags: list[str] = []
    def body(self): self.root.n = self.n
class Sub(Base):
    "doc"
    mode: Literal["x", "y"] = "x"
    def body(self):
        super().body()
        self.root.mode = self.mode
def outcome(function):
    try:
        return repr(function())
    except Exception as error:
        return type(error).__name__
`

// Target a postpones its models, and b leaves them to pydantic.
func TestAPostponedModelIsAsPydanticMakesIt(t *testing.T) {
	useKadet(t)
	r := newRun(t, modelsPreamble+"def main(code):\n    exec(code, globals())\n    return repr(result)")
	for _, code := range []string{
		`result = Sub(n="2").dump(), outcome(lambda: Sub(mode="z")), list(Sub.model_fields), Sub.__doc__, hasattr(Sub, "n")`,
		`result = isinstance(Base(), Sub), issubclass(Sub, Base), Base.__subclasses__(), copy.deepcopy(Sub()).n`,
		`result = [name for name in sorted(vars(Sub)) if "annotat" not in name], Sub.__annotations__`,
		`class M(Base):
			model_config = {"alias_generator": to_camel, "frozen": True}
			max_size: Annotated[int, Field(gt=0), "note"] = 1
			subs: Optional[dict[str, Sub]] = None
			_secret: int = 7
			kind: ClassVar[str] = "k"
			@field_validator("max_size")
			@classmethod
			def double(cls, size): return size * 2
			@model_validator(mode="before")
			@classmethod
			def fill(cls, data): return {"subs": {"s": {}}, **data}
			@pydantic.computed_field
			@property
			def more(self) -> int: return self.max_size + self._secret
		result = M(maxSize=2).model_dump(by_alias=True), M.kind, outcome(lambda: M(maxSize=0)), outcome(lambda: setattr(M(), "n", 2))`,
		"class M(Sub):\n\t\t\tdef __eq__(self, other): return True\n\t\tresult = M() == 1, M.__hash__",
		"class M(pydantic.BaseModel):\n\t\t\tsub: Sub\n\t\tresult = M(sub={}).model_dump(), pydantic.create_model('N', __base__=Sub)().n",
		"class Other(kadet.BaseModel):\n\t\t\tn: str = 'other'\n\t\tclass M(Other, Sub): pass\n\t\tresult = M().dump()",
		`Base.model_config["extra"] = "forbid"; result = Sub(other=1).other`,
		`Base.model_fields["n"].default = 5; result = Sub().n`,
		`Base(); Base.n = 5; Sub.extra = 2; result = Sub().n, Sub().extra`,
		"Kind = int\n\t\tclass M(Base):\n\t\t\tk: list['Kind']\n\t\tKind = str\n\t\tresult = M(k=['1']).k",
		"Kind = int\n\t\tclass M(Base):\n\t\t\tk: Kind\n\t\tKind = str\n\t\tresult = M(k='1').k",
		`result = []
		class Listed(Base):
			def __init_subclass__(cls): result.append(cls.__name__)
			@classmethod
			def __pydantic_init_subclass__(cls): result.append(list(cls.model_fields))
		class M(Listed): pass`,
		`result = []
		class Named:
			def __set_name__(self, owner, name): result.append(name)
		class M(Base):
			field: ClassVar[Named] = Named()`,
		"class M(Base):\n\t\t\t@abc.abstractmethod\n\t\t\tdef f(self): pass\n\t\tclass N(M): pass\n\t\tresult = outcome(N)",
		"result = outcome(lambda: exec('class M(Base): bare = 1'))",
		"T = TypeVar('T')\n\t\tclass M(Sub, Generic[T]):\n\t\t\tt: T\n\t\tresult = M[int](t='1').t",
		"class Meta(type(pydantic.BaseModel)): pass\n\t\tclass M(Sub, metaclass=Meta): pass\n\t\tresult = M().dump()",
		"from concurrent.futures import ThreadPoolExecutor\n\t\tresult = ThreadPoolExecutor().submit(lambda: len(postponed._waiting)).result()",
		`def local():
			Kind = int
			class M(Sub):
				k: "Kind"
			return M(k="1").k
		result = local()`,
	} {
		code = strings.ReplaceAll(code, "\n\t\t", "\n")
		eager := r.target("b")
		want, err := eager.run(t.Context(), value.NewString(code))
		if eager.Close(); err != nil {
			t.Errorf("%s: %v", code, err)
		}
		r.want("a", code, pyfmt.Repr(want))
	}
}

func TestAFaultInAPostponedModelIsReportedAtItsClassOnEveryUse(t *testing.T) {
	useKadet(t)
	r := newRun(t, modelsPreamble+"class Bad(Base):\n    _x: int = Field(1)"+evaluator)
	_, err := r.target("a").run(t.Context(), value.NewString("outcome(Bad), Sub(), Bad()"))
	if err == nil || !strings.Contains(err.Error(), "c/__init__.py:25") || !strings.Contains(err.Error(), "leading underscores") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheModelsThatAreUsedAreFilled(t *testing.T) {
	useKadet(t)
	r := newRun(t, modelsPreamble+"Base(); list[Sub]; isinstance(Sub, type)"+evaluator)
	r.want("a", `list(postponed._waiting) == [Sub] * (pydantic.VERSION.rpartition(".")[0] in postponed._TRIED_VERSIONS)`, "True")
}
