package bridge

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLibyamlReadsAsPyYAMLDoes(t *testing.T) {
	t.Parallel()
	r := newRun(t, `
import random, yaml
PARTS = [*"ab1~  \n\n:-?[]{},'\"\\#|>\t!%é", ": ", "- ", "\n ", "&x ", "*x", "!!str ", "---", "...", "\r\n", "<<", "=", "0o7", "a: b\n"]
def outcome(load):
    try:
        return repr(list(load()))
    except Exception as error:
        return type(error)
def differences():
    chance = random.Random(1)
    for _ in range(5000):
        text = chance.choice(["%s", "[%s]", "k: %s", "k: >\n %s"]) % "".join(chance.choices(PARTS, k=chance.randint(1, 8)))
        if outcome(lambda: yaml.safe_load_all(text)) != outcome(lambda: yaml.load_all(text, yaml.SafeLoader)):
            yield text
yaml.SafeLoader.add_constructor("!where", lambda loader, node: [loader.name, loader.construct_scalar(node)])
`+evaluator, "data.yml", "a: !where x\nb: 0o17")
	r.want("a", "differences()", "[]")
	r.want("a", `outcome(lambda: yaml.safe_load("# é\n" * 5000 + "k: [a?b]")).__name__`, "'ParserError'")
	r.want("a", `yaml.safe_load(open("data.yml", "rb")), yaml.safe_load("")`, "[{'a': ['data.yml', 'x'], 'b': 15}, None]")
}

func TestAModelIsBuiltWhenItIsFirstUsed(t *testing.T) {
	useKadet(t)
	r := newRun(t, `
import kadet, typing
class Inner(kadet.BaseModel):
    port: int
class Outer(kadet.BaseModel):
    inner: Inner
    other: typing.Any = None
class Tree(kadet.BaseModel):
    branches: list["Branch"] = []
class Branch(kadet.BaseModel):
    tree: typing.Optional[Tree] = None
def local():
    class Early(kadet.BaseModel):
        late: "Late"
    class Late(kadet.BaseModel):
        n: int
    Early.model_rebuild()
    return Early(late={"n": "1"}).late.n
`+evaluator)
	r.want("a", "Outer.__pydantic_complete__", "False")
	r.want("a", `Tree(branches=[{"tree": {}}]).branches[0].tree.branches, local()`, "[[], 1]")
	r.want("a", `Outer(inner={"port": 1}, other=Outer(inner={"port": "80"}).inner).model_dump()`, "{'inner': {'port': 1}, 'other': {'port': 80}}")
}

func TestBytecodeIsKeptAndNeverStale(t *testing.T) {
	t.Parallel()
	r := newRun(t, "def main():\n    from .part import n\n    return n")
	part := filepath.Join(r.Dir, "c", "part.py")
	for _, n := range []string{"1", "1", "2"} {
		r.write("c/part.py", "n = "+n)
		if err := os.Chtimes(part, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
		r.want("a", "", n)
	}
	kept, _ := os.ReadDir(filepath.Join(r.Dir, "bytecode"))
	if beside, _ := os.ReadDir(filepath.Dir(part)); len(kept) != 2 || len(beside) != 2 {
		t.Errorf("the cache has %v, and the component %v", kept, beside)
	}
}
