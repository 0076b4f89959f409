package hygiene

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var retryAttribute = regexp.MustCompile(`^(\w+(\.|::))*(flaky|flaky_test|retry|retries|Retry|RetryingTest|RepeatedIfExceptionsTest|RetryOnFailure)($|\()|retryAnalyzer`)

func retries(t *test) []habit {
	if attribute, subject, line := t.attribute(retryAttribute); line > 0 {
		return []habit{{"retry-plugin", attribute, line, subject + " is now retried when it fails, which hides a flake."}}
	}
	return nil
}

var (
	// buildFile matches manifests, build scripts, CI files and the settings of test runners.
	buildFile = regexp.MustCompile(`(?i)(^|/)(\.github/|\.circleci/)|(^|/)(requirements[^/]*\.(txt|in)|pyproject\.toml|setup\.(cfg|py)|tox\.ini|pytest\.ini` +
		`|pipfile|package\.json|cargo\.toml|pom\.xml|[^/]*\.gradle(\.kts)?|makefile|justfile|\.gitlab-ci\.yml|[^/]*\.sh|[^/]*(jest|setup)[^/]*\.[cm]?[jt]s)$`)
	runnerFile = regexp.MustCompile(`(^|/)((vitest|playwright|cypress)\.config\.\w+|nextest\.toml|\.mocharc\.\w+)$`)
	// Each pattern's match is quoted in the note.
	retryTool = regexp.MustCompile(`pytest[-_](rerunfailures|retry)|--reruns\b|--rerun-fails\b|--flake-attempts\b|jest\.retryTimes|jest-retries|flaky_test` +
		`|org\.gradle\.test-retry|rerunFailingTestsCount|rerunner-jupiter`)
	retryOption = regexp.MustCompile(`\bretr(y|ies)"?\s*[:=].*[1-9]`)
	lineComment = regexp.MustCompile(`^\s*(#|//|<!--)`)
)

// retryPlugin notes a file that newly has failed tests run again.
func retryPlugin(before, after *source.Tree, file string) []report.Hygiene {
	pattern := retryTool
	if runnerFile.MatchString(file) {
		pattern = retryOption
	} else if !buildFile.MatchString(file) && !syntax.IsTest(file) {
		return nil
	}
	if syntax.IsTest(file) {
		if language := syntax.LanguageOf(file); language != syntax.JavaScript && language != syntax.TypeScript {
			return nil
		}
		// Elsewhere in a test, these words are likelier to be data.
		pattern = jestRetry
	}
	// A side that cannot be read holds no plugin.
	oldText, _ := before.Text(file)
	newText, _ := after.Text(file)
	match, line := firstMatch(pattern, string(newText))
	if old, _ := firstMatch(pattern, string(oldText)); match == "" || old != "" {
		return nil
	}
	text := "`" + strings.ReplaceAll(match, "`", "'") + "` runs failed tests again, which hides flakes."
	return []report.Hygiene{{Kind: "retry-plugin", Text: text, File: file, Line: line}}
}

var jestRetry = regexp.MustCompile(`jest\.retryTimes|this\.retries\b\([1-9]\d*\)`)

func firstMatch(pattern *regexp.Regexp, text string) (match string, line int) {
	for content := range strings.Lines(text) {
		line++
		if match := pattern.FindString(content); match != "" && !lineComment.MatchString(content) {
			return match, line
		}
	}
	return "", 0
}
