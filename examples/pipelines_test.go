package examples

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// A pipeline is the jobs that each CI example has.
type pipeline struct {
	drift, deploy, teardown string
	// plan returns the JSON lists of the targets that changed since base, and of those that were removed.
	plan func(base string) string
}

func TestGitHubWorkflow(t *testing.T) {
	proctest.Need(t, "actionlint")
	c := checkOut(t, "shop")
	c.run("actionlint ci/github-actions.yml")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	c.must(yaml.Unmarshal(c.read("ci/github-actions.yml"), &workflow))
	script := func(job string) (text string) {
		for _, step := range workflow.Jobs[job].Steps {
			text += step.Run + "\n"
		}
		return text
	}
	c.exercise(pipeline{drift: script("drift"), deploy: script("deploy"), teardown: `git checkout -q "$BASE"; ` + script("teardown"), plan: func(base string) string {
		c.run(script("plan"), "BASE="+base, "GITHUB_OUTPUT="+c.home+"/output")
		return strings.NewReplacer("targets=", "", "removed=", " ", "\n", "").Replace(c.run(`cat "$HOME/output"; rm "$HOME/output"`))
	}})
}

type gitLabJob struct {
	Script   []string
	Extends  string
	Parallel struct{ Matrix []map[string][]string }
}

func TestGitLabPipeline(t *testing.T) {
	c := checkOut(t, "shop")
	var parent struct{ Drift, Plan gitLabJob }
	var template map[string]gitLabJob
	c.must(yaml.Unmarshal(c.read("ci/gitlab-ci.yml"), &parent))
	c.must(yaml.Unmarshal(c.read("ci/gitlab-deploy.yml"), &template))
	script := func(job gitLabJob) string { return strings.Join(job.Script, "\n") }
	c.exercise(pipeline{drift: script(parent.Drift), deploy: script(template[".deploy"]), teardown: script(template[".teardown"]), plan: func(base string) string {
		c.run(script(parent.Plan), "CI_COMMIT_BEFORE_SHA="+base)
		var child map[string]gitLabJob
		c.must(yaml.Unmarshal(c.read("deploy.yml"), &child))
		c.run("rm deploy.yml")
		targets := func(name string) string {
			job, planned := child[name]
			if !planned {
				return "[]"
			}
			if script(child[job.Extends]) == "" {
				t.Errorf("the %s job has no script: %+v", name, child)
			}
			return `["` + strings.Join(job.Parallel.Matrix[0]["TARGET"], `","`) + `"]`
		}
		if targets("deploy") == "[]" && len(child["nothing"].Script) == 0 {
			t.Errorf("the child pipeline has no job that runs: %+v", child)
		}
		return targets("deploy") + " " + targets("teardown")
	}})
}

func (c checkout) exercise(p pipeline) {
	proctest.Need(c.t, "git")
	wantPlan := func(base, want string) {
		c.t.Helper()
		if got := p.plan(base); got != want {
			c.t.Errorf("since %s the plan is %s, want %s", base, got, want)
		}
	}
	c.run("git init -q; purser compile --no-reveal-env; " + commit)
	c.run(p.drift)
	wantPlan(strings.Repeat("0", 40), `["dev","prod","staging"] []`)

	c.run("echo '# more' >> inventory/classes/shop.yml; " + commit)
	wantPlan("HEAD~", `[] []`)

	c.run("echo '    port: 9000' >> inventory/classes/resilient.yml; " + commit)
	if output, err := c.try(p.drift); err == nil || !strings.Contains(output, "+      targetPort: 9000") {
		c.t.Errorf("drift is not shown: %v\n%s", err, output)
	}
	wantPlan("HEAD~", `["prod","staging"] []`)

	job := []string{"TARGET=prod", "PAYMENT_KEY=0123"}
	if output, err := c.try(p.deploy, append(job, "KAPITAN_VAR_image_tag=")...); err == nil || !strings.Contains(output, "KAPITAN_VAR_image_tag") {
		c.t.Errorf("an empty variable is deployed: %v\n%s", err, output)
	}
	c.run(p.deploy, append(job, "KAPITAN_VAR_image_tag=1.4.2")...)
	applied := c.run(`test ! -e secrets; cat "$HOME/applied"`)
	if !strings.Contains(applied, "shop:1.4.2") || !strings.Contains(applied, "PAYMENT_KEY: '0123'") || strings.Contains(applied, "?{") {
		c.t.Errorf("kubectl got:\n%s", applied)
	}

	c.run("git checkout -q .; git rm -q inventory/targets/dev.yml; " + commit)
	wantPlan("HEAD~", `[] ["dev"]`)
	const deleting = `kubectl() { echo "kubectl $1"; cat "${@: -1}"/*; }; `
	if deleted := c.run(deleting+p.teardown, "TARGET=dev", "BASE=HEAD~"); !strings.Contains(deleted, "kubectl delete") || !strings.Contains(deleted, "namespace: shop-dev") {
		c.t.Errorf("kubectl got:\n%s", deleted)
	}
}
