# The job that gitlab-ci.yml runs for each changed target.
.deploy:
  environment: $TARGET
  resource_group: $TARGET
  script:
    - trap 'rm -rf secrets' EXIT
    - printf %s "${PAYMENT_KEY:?}" | purser refs --write file:payment_key -f -
    - purser compile -t "$TARGET" --strict-env
    - purser refs --reveal --apply-order -f "compiled/$TARGET/manifests" | kubectl apply -f -

# And for each removed one. It waits for a person, since a renamed target is removed too, and its objects live on.
.teardown:
  when: manual
  environment: {name: $TARGET, action: stop}
  resource_group: $TARGET
  variables:
    GIT_DEPTH: "0"
  script:
    - git checkout --quiet "$BASE"
    - purser compile -t "$TARGET" --no-reveal-env
    - kubectl delete --ignore-not-found -R -f "compiled/$TARGET/manifests"
