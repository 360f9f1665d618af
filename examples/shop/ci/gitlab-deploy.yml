# The job that gitlab-ci.yml runs for each affected target.
.deploy:
  environment: $TARGET
  resource_group: $TARGET
  script:
    - trap 'rm -rf secrets' EXIT
    - printf %s "${PAYMENT_KEY:?}" | purser refs --write file:payment_key -f -
    - purser compile -t "$TARGET" --strict-env
    - purser refs --reveal -f "compiled/$TARGET/manifests" | kubectl apply -f -
