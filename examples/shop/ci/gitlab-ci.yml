# Copy to .gitlab-ci.yml. The runner needs bash, git, purser and kubectl on its PATH.
# Set KAPITAN_VAR_image_tag and PAYMENT_KEY as CI/CD variables, scoped to each environment.
stages: [check, plan, deploy]

# compiled/ is committed with its env refs left as tags, so reviewers see what a change does.
drift:
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - purser compile --check --no-reveal-env

# Writes a child pipeline with one job for each affected target.
plan:
  stage: plan
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      set -o pipefail
      # Without a base, as on the first push, every target is affected.
      if git cat-file -e "$CI_COMMIT_BEFORE_SHA^{commit}" 2>/dev/null; then
        targets=$(git diff -z --name-only --no-renames --no-relative --line-prefix="$(git rev-parse --show-cdup)" \
          "$CI_COMMIT_BEFORE_SHA" HEAD | purser targets --json --affected-by -)
      else
        targets=$(purser targets --json)
      fi
      if [ "$targets" = '[]' ]; then
        echo 'nothing: {script: [echo no target is affected]}' > deploy.yml
      else
        cat ci/gitlab-deploy.yml > deploy.yml
        echo "deploy: {extends: .deploy, parallel: {matrix: [{TARGET: $targets}]}}" >> deploy.yml
      fi
  artifacts:
    paths: [deploy.yml]

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  trigger:
    include:
      - artifact: deploy.yml
        job: plan
    strategy: depend
