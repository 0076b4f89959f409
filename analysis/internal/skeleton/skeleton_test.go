package skeleton

import (
	"go/parser"
	"go/token"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// samples holds one small class in each language, by the extension of its file.
var samples = map[string]string{
	"go":   "package shop\n\ntype Cart struct{ Items chan int }\n\nfunc (c *Cart) Add(item int) { c.Items <- item }\n",
	"py":   "class Cart:\n    def add(self, item):\n        pass\n",
	"ts":   "export class Cart {\n  add(item: number) {}\n}\n",
	"js":   "class Cart {\n  add({ item, note = '' }, last = 1) {}\n}\nmodule.exports = { Cart };\n",
	"rs":   "pub struct Cart;\nimpl Cart {\n    pub fn add(&self, item: u8) {}\n}\n",
	"java": "package com.shop;\nclass Cart {\n    void add(int item) {}\n}\n",
}

// about asks for a test of the last function in home, which holds the sample unless the project says otherwise.
func about(t testing.TB, home string, project files) Request {
	all := files{home: samples[home[strings.LastIndex(home, ".")+1:]]}
	maps.Copy(all, project)
	request := Request{Family: lostReply, Head: all.tree(t), Plan: "docs/testing-plans/cart.md", Scenario: "S1"}
	request.Place = report.Place{File: home, Line: 1}
	if file, err := request.Head.File(home); err == nil && len(file.Funcs) > 0 {
		request.Func = file.Funcs[len(file.Funcs)-1]
	}
	return request
}

func TestSkeletonsSitWhereTheProjectKeepsItsTests(t *testing.T) {
	for _, c := range []struct {
		home             string
		project          files
		file, run, holds string
	}{
		{"svc/cart/cart.go", files{"svc/go.mod": ""}, "svc/cart/cart_add_after_lost_reply_test.go",
			"cd ./svc && go test -v -race -run TestCartAddAfterLostReply ./cart", "sut.Add(n)"},
		{"cart_linux.go", nil, "cart_add_after_lost_reply_test.go", "go test -v -race -run TestCartAddAfterLostReply .", "//go:build linux\n"},
		{"db/0002_drop.sql", files{"store/cart.go": samples["go"], "scripts/x.py": ""}, "store/drop_after_lost_reply_test.go",
			"go test -v -race -run TestDropAfterLostReply ./store", "package shop"},
		{"src/shop/core/cart.py", files{"tests/test_a.py": "", "tests/unit/core/test_b.py": ""}, "tests/unit/core/test_cart_add_after_lost_reply.py",
			"python -m pytest -rs tests/unit/core/test_cart_add_after_lost_reply.py", "import shop.core.cart as module"},
		{"api/shop/cart.py", files{"api/setup.py": "", "api/shop/__init__.py": "", "api/shop/pay_test.py": ""}, "api/shop/cart_add_after_lost_reply_test.py",
			"cd ./api && python -m pytest -rs shop/cart_add_after_lost_reply_test.py", "import shop.cart as module"},
		{"my-scripts/cart.py", nil, "tests/test_cart_add_after_lost_reply.py",
			"python -m pytest -rs tests/test_cart_add_after_lost_reply.py", "# sut = module.Cart()"},
		{"src/a/cart.ts", files{"package.json": `{"devDependencies": {"jest": "1"}}`, "src/b.spec.ts": ""}, "src/a/cart-add-after-lost-reply.spec.ts",
			"npx jest --verbose src/a/cart-add-after-lost-reply.spec.ts", `from "@jest/globals"`},
		{"web/src/cart.ts", files{"package.json": `{"vitest": "1"}`, "web/package.json": "{}", "web/tsconfig.json": `{"module": "NodeNext"}`, "web/test/test_b.ts": ""},
			"web/test/test_cart_add_after_lost_reply.ts", "cd ./web && npx vitest run --reporter=verbose test/test_cart_add_after_lost_reply.ts", `import("../src/cart.js")`},
		{"lib/cart.js", files{"lib/__tests__/b.test.js": ""}, "lib/__tests__/cart-add-after-lost-reply.test.js",
			"node --test lib/__tests__/cart-add-after-lost-reply.test.js", "await sut.add({ item: String(n) });"},
		{"lib/basket.js", files{"test/pay.js": "test('pays', () => {})"}, "test/cart-add-after-lost-reply.test.js",
			"node --test test/cart-add-after-lost-reply.test.js", `require("../lib/basket.js")`},
		{"lib/queue.js", files{"lib/queue.js": "class Cart {\n  constructor({ maxItems, timeout, ownerId, log }) {}\n  add() {}\n}\nmodule.exports = { Cart };\n"},
			"lib/cart-add-after-lost-reply.test.js", "node --test lib/cart-add-after-lost-reply.test.js", `{ maxItems: 8, timeout: 1000, ownerId: "8", log: {} }`},
		{"core/src/a/cart.rs", files{"core/Cargo.toml": "[package]\nname = \"shop-core\"\n", "core/src/lib.rs": "mod a;"}, "core/tests/cart_add_after_lost_reply.rs",
			"cd ./core && cargo test --test cart_add_after_lost_reply", "#[cfg(test)] module.\n    // let sut = shop_core::a::cart::Cart::default();"},
		{"core/src/main/java/com/shop/Cart.java", files{"gradlew": "", "build.gradle": "useJUnitPlatform()", "core/src/test/java/ATest.java": "import org.junit.Test;"},
			"core/src/test/java/com/shop/CartAddAfterLostReplyTest.java", "cd ./core && ../gradlew test --tests CartAddAfterLostReplyTest", "@Ignore("},
		{"src/main/java/com/shop/Cart.java", files{"pom.xml": ""}, "src/test/java/com/shop/CartAddAfterLostReplyTest.java",
			"mvn test -Dtest=CartAddAfterLostReplyTest", "@Disabled("},
	} {
		t.Run(c.home, func(t *testing.T) {
			written, err := Generate(about(t, c.home, c.project))
			require.NoError(t, err)
			assert.Equal(t, c.file, written.File)
			assert.Equal(t, c.run, written.Run)
			assert.Contains(t, written.Source, c.holds)
			assert.Regexp(t, `^(//|#) AUTO-GENERATED from docs/testing-plans/cart.md, scenario S1\.\n`, written.Source)
		})
	}
}

func TestASkeletonTakesNoFileOrNameButItsOwn(t *testing.T) {
	const file = "cart_add_after_lost_reply_test.go"
	generate := func(project files, taken ...string) Skeleton {
		request := about(t, "cart.go", project)
		request.Taken = taken
		written, err := Generate(request)
		require.NoError(t, err)
		return written
	}
	fresh := generate(nil)
	assert.Equal(t, fresh, generate(files{file: fresh.Source}), "planning again after --write changes nothing")
	for _, written := range []Skeleton{
		generate(nil, file), generate(files{file: "package shop\n"}), generate(files{"old_test.go": "package shop\nfunc TestCartAddAfterLostReply() {}"}),
	} {
		assert.Equal(t, "cart_add_after_lost_reply_2_test.go", written.File)
	}
}

func TestGenerateSaysWhyThereIsNoSkeleton(t *testing.T) {
	request := about(t, "deploy/values.yaml", files{"main.c": ""})
	_, err := Generate(request)
	require.ErrorIs(t, err, ErrNoLanguage)
	request.Family = "soak"
	_, err = Generate(request)
	require.ErrorContains(t, err, `"soak"`)
	_, err = Generate(about(t, "src/main/java/Cart.java", files{"src/test/java/TestA.java": "import org.testng.Assert;"}))
	require.ErrorContains(t, err, "TestNG")
}

func TestEveryVariantIsShortWithAtMostThreeHoles(t *testing.T) {
	for extension := range samples {
		request := about(t, "Cart."+extension, nil)
		for _, family := range families {
			for _, variant := range strings.Fields("counts races hangs stalls bounded claims fails givesUp waits leaks twoParts outline") {
				request.Family, request.Variant = family.name, variant
				written, err := Generate(request)
				require.NoError(t, err)
				assert.LessOrEqual(t, len(written.Holes), 3)
				assert.Equal(t, len(written.Holes), strings.Count(written.Source, "TODO("), written.Source)
				assert.Less(t, strings.Count(written.Source, "\n"), 170, "it has to fit in a comment")
				assert.NotRegexp(t, "[\x00-\x08"+own+key+"]|IMPORTS|HELPER|<no value>", written.Source)
			}
		}
	}
}

func TestTheProjectsTextStaysInComments(t *testing.T) {
	const hostile = "ok\nBREAK()\rBREAK()\u2028BREAK() \\u000a BREAK() \x01BREAK() */ // +build x @ts-nocheck coding: utf-7"
	for extension := range samples {
		request := about(t, "a\nBREAK()/Cart."+extension, nil)
		request.Claim, request.Aim, request.Risk, request.Plan = hostile, hostile, hostile, hostile
		written, err := Generate(request)
		require.NoError(t, err)
		for line := range strings.Lines(written.Source) {
			if strings.Contains(line, "BREAK") {
				assert.Regexp(t, `^\s*(//|#)|^[^"]*"[^"]*\\nBREAK`, line, extension)
			}
		}
		assert.NotRegexp(t, `\r|\x{2028}|\\u000a|\+build|@ts-|coding:`, written.Source, extension)
	}
}

func TestEachTierIsStrictlyLarger(t *testing.T) {
	for i, tier := range Tiers[1:] {
		last := Tiers[i]
		assert.True(t, tier.Operations > last.Operations && tier.Faults > last.Faults && tier.Seeds > last.Seeds && tier.Duration > last.Duration, tier.Name)
	}
}

// Whatever parses gets a skeleton, and a Go skeleton parses in turn.
func FuzzGenerate(f *testing.F) {
	extensions := []string{"go", "py", "ts", "js", "rs", "java"}
	for i, extension := range extensions {
		f.Add(samples[extension], uint8(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, language, family uint8) {
		home := "src/main/java/Cart." + extensions[int(language)%len(extensions)]
		request := about(t, home, files{home: text})
		if request.Func == nil {
			return
		}
		request.Family = families[int(family)%len(families)].name
		written, err := Generate(request)
		if request.Func.File.Language != syntax.Go {
			require.NoError(t, err)
		} else if err == nil {
			_, err = parser.ParseFile(token.NewFileSet(), "", written.Source, 0)
			require.NoError(t, err)
		}
	})
}

func TestAnOutlineStartsFromTheProjectsOwnTest(t *testing.T) {
	const suite = `from tests.base import ShopCase

class TestCart(ShopCase):
    def setUp(self):
        super().setUp()
        self.cart = make_cart(self.store)

    def test_add(self):
        """Adds one."""
        with self.logged_in():
            self.cart.add(1)
        assert self.cart.size() == 1

def test_alone(store, size):
    Cart(store).add(size)
`
	request := about(t, "shop/cart.py", files{"tests/test_cart.py": suite, "tests/conftest.py": "@pytest.fixture\ndef store():\n    pass\n"})
	request.Variant, request.Experiment = catalog.Outline, catalog.Experiment{Workload: "Add.", Faults: "Crash.", Oracle: "It is there.", Landed: "A new process."}
	request.Example = funcIn(t, request.Head, "tests/test_cart.py", "TestCart.test_add")
	written, err := Generate(request)
	require.NoError(t, err)
	assert.Contains(t, written.Source, "from tests.base import ShopCase\n")
	assert.Contains(t, written.Source, "class TestCartAdd(ShopCase):\n")
	assert.Contains(t, written.Source, `        # Start as the test at tests/test_cart.py:8 does:
        #   super().setUp()
        #   self.cart = make_cart(self.store)
        #   with self.logged_in():
        #       self.cart.add(1)

`)
	assert.Contains(t, written.Source, "# Oracle: It is there.\n        # Fail too if the fault never landed. Evidence that it did: A new process.\n")
	assert.Less(t, strings.Count(written.Source, "\n"), 40)

	request.Example = funcIn(t, request.Head, "tests/test_cart.py", "test_alone")
	written, err = Generate(request)
	require.NoError(t, err)
	assert.Contains(t, written.Source, "def test_cart_add_keeps_its_promise(store):\n")
}
