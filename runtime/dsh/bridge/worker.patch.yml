# What a worker's DeepSeek Harness changes in the base bundle. main.ts adds the model's settings.

# Nobody sits at this process, and it may tell nobody anything.
- { id: hmr, disabled: true }
- { id: settings, disabled: true }
- { id: credentials, disabled: true }
- { id: session-telemetry-otel, disabled: true }
- { id: session-title, disabled: true }
- { id: session-title-llm, disabled: true }
- { id: session-query-sqlite, disabled: true }
- { id: typert, disabled: true }
- { id: typert-loader, disabled: true }
- { id: typert-gateway, disabled: true }
- { id: command-feedback, disabled: true }
- { id: command-compact, disabled: true }
- { id: plan-mode, disabled: true }

# The gateway is the only model, and the web is out of reach.
- { id: llm-pi-ai, disabled: true }
- { id: web, disabled: true }
- { id: web-search-deepseek, disabled: true }
- { id: tool-web, disabled: true }

# These start turns or agents that the host could neither follow nor steer.
- { id: goal, disabled: true }
- { id: goal-round-driver, disabled: true }
- { id: command-goal, disabled: true }
- { id: tool-goal, disabled: true }
- { id: tool-ralph, disabled: true }
- { id: workflow-worker-thread, disabled: true }
- { id: tool-workflow, disabled: true }
- { id: subagent, disabled: true }
- { id: subagent-spawn-in-process, disabled: true }
- { id: subagent-fork-in-process, disabled: true }
- { id: tool-subagent, disabled: true }
- { id: tool-subagent-fork, disabled: true }
- { id: tool-subagent-control, disabled: true }
- { id: tool-subagent-list-agents, disabled: true }
- { id: tool-subagent-report, disabled: true }

# The whole process is in the host's sandbox, so it needs none of its own and asks for no approval.
- { id: sandbox, disabled: true }
- { id: sandbox-policy, disabled: true }
- { id: bash-sandbox, disabled: true }
- { id: fs-sandbox, disabled: true }
- { id: permission, disabled: true }
- { id: approval, disabled: true }
- insert:
    - { id: bash-local, name: '@deepseek-ai/dsh-bash-local' }
    - { id: fs-local, name: '@deepseek-ai/dsh-fs-local' }

# bash-tool.ts replaces the first; the second repeats read, write and edit.
- { id: tool-bash, disabled: true }
- { id: tool-str-replace-editor, disabled: true }

- { id: jobs, config: { maxConcurrentJobsPerOwner: 8 } }
- { id: tool-jobs, config: { completionDelivery: quiet } }
