version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        github-client:
          files: ["$all", "!**/internal/github/**", "!**/internal/githubtest/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: go through internal/github}
        model-clients:
          files: ["$all", "!${base-path}/internal/model/*.go"]
          deny:
            - {pkg: github.com/anthropics/anthropic-sdk-go, desc: go through internal/model}
            - {pkg: github.com/openai/openai-go, desc: go through internal/model}
        parsers:
          files: ["$all", "!**/internal/syntax/**"]
          deny:
            - {pkg: github.com/smacker/go-tree-sitter, desc: go through internal/syntax}
        engines:
          files:
            - "**/analysis/**"
            - "**/internal/trace/**"
            - "**/internal/confirm/**"
            - "**/internal/experiment/**"
            - "**/internal/chaos/**"
            - "**/internal/history/**"
            - "**/internal/scaffold/**"
            - "!$test"
          deny:
            - {pkg: github.com/org/dtplan-action/internal/github, desc: engines only return reports}
            - {pkg: github.com/org/dtplan-action/internal/render, desc: engines only return reports}
            - {pkg: github.com/org/dtplan-action/internal/bot, desc: imports point down}
            - {pkg: github.com/org/dtplan-action/internal/premerge, desc: imports point down}
        analysis:
          files: ["**/analysis/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: planning never runs anything}
            - {pkg: net/http, desc: planning uses no network}
        rules:
          files: ["**/analysis/internal/rule/**", "**/analysis/internal/effect/**", "**/analysis/internal/change/**"]
          deny:
            - {pkg: go/ast, desc: one rule serves every language}
        report:
          files: ["**/internal/report/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
formatters:
  enable: [gofmt]
