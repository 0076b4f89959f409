<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="7" errors="1" time="5.202764">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="2" failures="2" time="0.116000" name="example.com/m/panics" timestamp="2026-12-25T12:30:07Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/panics" name="TestOuter/inner" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestOuter/inner&#xA;--- FAIL: TestOuter/inner (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/panics" name="TestOuter" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestOuter&#xA;--- FAIL: TestOuter (0.00s)&#xA;panic: boom [recovered, repanicked]&#xA;&#xA;goroutine 21 [running]:&#xA;testing.tRunner.func1.2({0x550fc0, 0x5945a0})&#xA;&#x9;/opt/go/src/testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;/opt/go/src/testing/testing.go:1977 +0x349&#xA;panic({0x550fc0?, 0x5945a0?})&#xA;&#x9;/opt/go/src/runtime/panic.go:860 +0x13a&#xA;example.com/m/panics.boom(...)&#xA;&#x9;/home/runner/work/m/m/panics/a_test.go:9&#xA;example.com/m/panics.TestOuter.func1(0x387dad296488?)&#xA;&#x9;/home/runner/work/m/m/panics/a_test.go:6 +0x25&#xA;testing.tRunner(0x387dad296488, 0x592ee8)&#xA;&#x9;/opt/go/src/testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 20&#xA;&#x9;/opt/go/src/testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="5" failures="3" time="0.133000" name="example.com/m/plain" timestamp="2026-12-25T12:30:06Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/plain" name="TestTable/a/b_c" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable/a/b_c&#xA;    a_test.go:15: first line&#xA;        second line&#xA;--- FAIL: TestTable/a/b_c (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/plain" name="TestTable" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable&#xA;    a_test.go:16: the parent goes on&#xA;--- FAIL: TestTable (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/plain" name="Example" time="0.000000">
			<failure message="Failed" type="">=== RUN   Example&#xA;--- FAIL: Example (0.00s)&#xA;got:&#xA;one&#xA;want:&#xA;two&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/plain" name="TestPasses" time="0.000000"></testcase>
		<testcase classname="example.com/m/plain" name="TestTable/fine" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.083000" name="example.com/m/setup" timestamp="2026-12-25T12:30:11Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">no database&#xA;FAIL&#x9;example.com/m/setup&#x9;0.083s&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/m/unbuilt" timestamp="2026-12-25T12:30:11Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/m/unbuilt [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>