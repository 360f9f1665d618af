name: purser
description: Installs purser and, on a pull request, posts what the change does to each target.

inputs:
  version:
    description: The release to install, such as v1.0.0. Empty installs the latest.
    default: ""
  diff:
    description: Set to false to install purser and post nothing.
    default: "true"
  working-directory:
    description: The folder that holds the inventory and .kapitan.
    default: .
  token:
    description: Downloads the release and writes the comment, for which it needs the permission "pull-requests write".
    default: ${{ github.token }}

# Every value reaches the scripts as a variable, so no text from a pull request is ever read as a command.
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        VERSION: ${{ inputs.version }}
    # This step runs the pull request's code, so it gets no token.
    - if: inputs.diff == 'true' && github.event_name == 'pull_request'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/diff.sh"'
      env:
        BASE: ${{ github.event.pull_request.base.sha }}
    # A fork's token cannot comment. Its diff is in the job's summary.
    - if: inputs.diff == 'true' && github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      run: '"$GITHUB_ACTION_PATH/comment.sh"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        FOLDER: ${{ inputs.working-directory }}
