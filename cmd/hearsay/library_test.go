package main

import (
	"os/exec"
	"testing"

	"github.com/hearsay-sim/hearsay/scenarios"
)

func TestEveryBundledScenarioMeetsItsExpectations(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole library")
	}
	for _, bundled := range scenarios.Library() {
		t.Run(bundled.Name, func(t *testing.T) {
			t.Parallel()
			run := exec.CommandContext(t.Context(), "hearsay", "run", bundled.Name, "--workers", "1")
			run.Dir = t.TempDir()
			if printed, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, printed)
			}
		})
	}
}
