package reports

import (
	"encoding/xml"

	"github.com/hearsay-sim/hearsay/sim/study"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit renders a comparison for a CI server: a suite for each scenario, with a
// test for its baseline, each expectation and each tested metric.
func JUnit(c *study.Comparison) ([]byte, error) {
	all := junitSuites{Name: "hearsay"}
	for _, each := range c.Cases {
		suite := junitSuiteOf(each)
		all.Suites = append(all.Suites, suite)
		all.Tests, all.Failures = all.Tests+suite.Tests, all.Failures+suite.Failures
	}
	body, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

func junitSuiteOf(c *study.Case) junitSuite {
	suite := junitSuite{Name: c.Name}
	add := func(name string, passed bool, message string) {
		test := junitCase{Class: c.Name, Name: name}
		if suite.Tests++; !passed {
			test.Failure = &junitFailure{message, message}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, test)
	}
	add("baseline", len(c.Problems) == 0, inWords(c.Problems))
	for _, check := range c.Checks {
		add("expect "+check.Expect, check.Passed, failedCheck(check))
	}
	for _, change := range c.Tested {
		add(change.Name, change.Verdict != study.Worse || c.Recorded, regression(change))
	}
	return suite
}
