package skeleton

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var javaDialect = dialect{
	languages: []syntax.Language{syntax.Java}, templates: "java", comment: "//",
	place: placeJava, command: javaCommand, fill: func(d *draft) { d.guess(&javaPhrasing{draft: d}) },
	stub: func([]string) string { return `throw new UnsupportedOperationException("TODO");` }, finish: finishJava,
}

var (
	javaStandard = strings.Fields(`java.io.IOException java.net.SocketTimeoutException java.nio.file.Files java.nio.file.Paths
		java.util.ArrayList java.util.Collections java.util.HashMap java.util.HashSet java.util.List java.util.Locale java.util.Map
		java.util.Random java.util.Set java.util.concurrent.ConcurrentLinkedQueue java.util.concurrent.CyclicBarrier
		java.util.concurrent.ExecutionException java.util.concurrent.FutureTask java.util.concurrent.Semaphore java.util.concurrent.TimeUnit
		java.util.concurrent.TimeoutException java.util.concurrent.atomic.AtomicInteger java.util.concurrent.locks.LockSupport`)
	javaCase    = regexp.MustCompile(`(/Test\w+|Tests?)\.java$`)
	javaJUnit   = regexp.MustCompile(`(junit[.-]jupiter|useJUnitPlatform)|import org\.junit\.Test|junit:junit|<artifactId>junit<|(org\.testng)`)
	javaPrivate = regexp.MustCompile(`\bprivate\b`)
)

func placeJava(d *draft, name []string) {
	module, _ := d.above(path.Dir(d.home.Path), "pom.xml", "build.gradle", "build.gradle.kts")
	if before, _, ok := strings.Cut("/"+d.home.Path, "/src/main/"); ok {
		module = path.Clean("." + before)
	}
	d.Name, d.Package = camel(name)+"Test", d.home.Package
	tests := path.Join(module, "src/test/java")
	d.file = path.Join(tests, strings.ReplaceAll(d.Package, ".", "/"), d.Name+".java")

	near := cmp.Or(d.caseBelow(path.Dir(d.file), javaCase, 1), d.caseBelow(tests, javaCase, maxFolders))
	found := javaJUnit.FindStringSubmatch(d.text(near) + d.textAbove(module, "pom.xml", "build.gradle", "build.gradle.kts"))
	d.traits["junit4"] = found != nil && found[1] == ""
	d.traits["testng"] = found != nil && found[2] != ""
}

func javaCommand(s *subject, file string, _ ...string) string {
	builder, _ := s.above(path.Dir(file), "pom.xml", "build.gradle", "build.gradle.kts")
	class := shellWord(strings.TrimSuffix(path.Base(file), ".java"))
	if s.exists(path.Join(builder, "pom.xml")) {
		return within(builder, "mvn test -Dtest="+class)
	}
	module, gradle := builder, "gradle"
	if before, _, ok := strings.Cut("/"+file, "/src/test/"); ok {
		module = path.Clean("." + before)
	}
	if top, ok := s.above(module, "gradlew"); ok {
		gradle = shellWord(relative(module, path.Join(top, "gradlew")))
	}
	return within(module, gradle+" test --tests "+class)
}

func finishJava(d *draft, text string) (string, error) {
	if d.traits["testng"] {
		return "", errors.New("this module's tests use TestNG, and a skeleton needs JUnit")
	}
	junit := []string{"org.junit.jupiter.api.Disabled", "org.junit.jupiter.api.Test"}
	if d.traits["junit4"] {
		junit = []string{"org.junit.Ignore", "org.junit.Test"}
	}
	return withImports(text, "//", "import %s;", `[^.\w]%s\b`, slices.Concat(javaStandard, junit)), nil
}

type javaPhrasing struct {
	*draft
	// declared is whether the field sut exists.
	declared bool
}

func (p *javaPhrasing) build() string {
	owner := p.typeNamed(p.fn.Owner)
	hidden := slices.ContainsFunc(javaStandard, func(name string) bool { return strings.HasSuffix(name, "."+p.fn.Owner) }) ||
		slices.Contains([]string{"Step", "Test", "Ignore", "Disabled"}, p.fn.Owner)
	p.declared = owner != nil && !hidden && path.Base(p.home.Path) == owner.Name+".java" && strings.Contains("/"+p.home.Path, "/src/main/java/") &&
		!strings.Contains(p.sourceLine(owner.Line), owner.Name+"<")
	p.guesses["field"] = snippet{broken: !p.declared}.in("//", p.fn.Owner+" sut;")

	made := snippet{text: "()", broken: !p.declared}
	if all := p.constructors(); len(all) > 0 {
		open := cmp.Or(first(all, func(fn *syntax.Func) bool { return !javaPrivate.MatchString(p.sourceLine(fn.Line)) }), all[0])
		made = p.arguments(open, p.setting)
	} else if p.declared {
		// An annotation may write a constructor of its own.
		made.broken = len(owner.Attributes) > 0 || !matches(`\bclass %s\b`, owner.Name, p.sourceLine(owner.Line))
	}
	made.broken = made.broken || matches(`\b(abstract\b.*class|enum) %s\b`, p.fn.Owner, p.text(p.home.Path))
	return made.in("//", "sut = new "+p.fn.Owner+made.text+";")
}

func (p *javaPhrasing) setting(v syntax.Var) string {
	switch {
	case p.family.name == leaseExpiry && v.Type == "LongSupplier":
		return "this::clock"
	case p.family.name == leaseExpiry && v.Type == "long" && ttlName.MatchString(v.Name):
		return "ttl"
	}
	return javaValue(v, "8")
}

// javaValue makes an argument of exactly the type declared, so that it picks this overload.
func javaValue(v syntax.Var, number string) string {
	switch v.Type {
	case "int":
		return number
	case "long", "double", "float", "short", "byte", "char":
		if strings.Contains(number, " ") {
			number = "(" + number + ")"
		}
		return "(" + v.Type + ") " + number
	case "Integer", "Long":
		return v.Type + ".valueOf(" + number + ")"
	case "boolean":
		return "false"
	case "String":
		return quoteOr(number, "String.valueOf(%s)")
	case "byte[]":
		return quoteOr(number, "String.valueOf(%s)") + `.getBytes("UTF-8")`
	}
	return "/* " + plain(v.Name) + " */ null"
}

// member reports whether fn belongs to the class itself, and not to an anonymous one inside it.
func (p *javaPhrasing) member(fn *syntax.Func) bool {
	indent := func(line int) int { return len(p.sourceLine(line)) - len(strings.TrimLeft(p.sourceLine(line), " \t")) }
	owner := p.typeNamed(fn.Owner)
	return owner != nil && matches(`\b%s\s*[({]`, fn.Name, p.sourceLine(fn.Line)) && indent(fn.Line) <= 4 &&
		!slices.ContainsFunc(owner.Fields, func(v syntax.Var) bool { return v.Line > owner.Line && indent(v.Line) < indent(fn.Line) }) &&
		!slices.ContainsFunc(p.home.Funcs, func(other *syntax.Func) bool { return other.Line < fn.Line && fn.Line <= other.EndLine })
}

func (p *javaPhrasing) arguments(fn *syntax.Func, value func(syntax.Var) string) snippet {
	var all []string
	for _, v := range fn.Params {
		if !strings.HasSuffix(v.Type, "...") {
			all = append(all, value(v))
		}
	}
	list := snippet{text: "(" + strings.Join(all, ", ") + ")"}
	rivals := slices.ContainsFunc(p.home.Funcs, func(other *syntax.Func) bool {
		return other != fn && other.FullName() == fn.FullName() && (len(other.Params) == len(all) || len(all) < len(fn.Params))
	})
	header := p.sourceLine(fn.Line) + p.sourceLine(fn.Line+1)
	list.broken = !p.declared || fn.Owner != p.fn.Owner || !p.member(fn) || javaPrivate.MatchString(p.sourceLine(fn.Line)) ||
		!fn.Exported && javaPrivate.MatchString(p.sourceLine(fn.Line-1)) || strings.Contains(header, "Throwable") && strings.Contains(header, "throws") ||
		rivals && (strings.Contains(list.text, "null") || strings.Contains(list.text, "::") || len(all) < len(fn.Params))
	return list
}

func (p *javaPhrasing) call(fn *syntax.Func, number func(string) string) snippet {
	call := p.arguments(fn, func(v syntax.Var) string { return javaValue(v, number(v.Name)) })
	receiver := "sut"
	if slices.Contains(fn.Attributes, "static") {
		receiver = fn.Owner
	}
	call.text = receiver + "." + fn.Name + call.text
	if strings.HasPrefix(resultType(fn), "CompletableFuture<") {
		call.text += ".get()"
	}
	return call
}

func (*javaPhrasing) act(_ *syntax.Func, call snippet) string {
	return call.in("//", call.text+";")
}

func (*javaPhrasing) give(fn *syntax.Func, call snippet, as shape) string {
	result := resultType(fn)
	call.broken = call.broken || result == "" || as == asFlag && result != "boolean" || as == asNumber && result != "int" && result != "long"
	switch {
	case as == asText:
		call.text = `"" + ` + call.text
	case as == asList && !matches(`^(List|Set|Collection|Iterable)<`, "", result):
		call.text = "Collections.singleton(" + call.text + ")"
	}
	return call.in("//", "return "+call.text+";")
}
