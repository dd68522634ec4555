// Package slurm submits, watches and cancels job arrays through Slurm's own
// commands, so that whatever a site has set up for them applies.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// defaultArraySize is Slurm's own MaxArraySize, for sites that hide their settings.
const defaultArraySize = 1001

// patience bounds the commands that must finish even after an interrupt.
const patience = time.Minute

var (
	arrayLimitPattern  = regexp.MustCompile(`(?:MaxArraySize|max_array_tasks)\s*=\s*(\d+)`)
	receiptPattern     = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*$`)
	ownedOptionPattern = regexp.MustCompile(`(^|\s)(--(array|wrap|wait)(=|\s|$)|-[aW])`)
)

// Array is a command to be run once for each task, with the task's number,
// counted from 0, as a last argument.
type Array struct {
	Tasks   int
	Command []string
	// Dir is the tasks' working folder, which also gets their logs.
	Dir string
	// Options are the user's, each written as it would follow #SBATCH.
	Options []string
}

// Job is an array that has been submitted.
type Job struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster,omitempty"`
}

// Check says whether an array with these options could be submitted from here.
func Check(options []string) error {
	for _, o := range options {
		switch {
		case strings.ContainsAny(o, "\r\n") || !strings.HasPrefix(strings.TrimSpace(o), "-"):
			return fmt.Errorf("--sbatch %q: give sbatch options on one line, such as --sbatch '--partition=short --time=30'", o)
		case ownedOptionPattern.MatchString(o):
			return fmt.Errorf("--sbatch %q: the sweep makes the array and waits for it itself; --tasks limits its size", o)
		}
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a login node of the cluster, or use --executor local")
	}
	return nil
}

// MaxTasks returns the most tasks that the cluster allows in one array.
func MaxTasks(ctx context.Context) int {
	config, _ := run(ctx, "", "scontrol", "show", "config") // sbatch will report a cluster that is down
	var limits []int
	for _, match := range arrayLimitPattern.FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil {
			limits = append(limits, max(n, 1))
		}
	}
	if limits == nil {
		return defaultArraySize
	}
	return slices.Min(limits)
}

// Submit queues the array. An interrupt does not stop it, because a job whose
// number was lost could not be cancelled.
func Submit(ctx context.Context, a Array) (Job, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	receipt, err := run(ctx, a.script(), "sbatch", "--parsable", fmt.Sprintf("--array=0-%d", a.Tasks-1), "--chdir="+a.Dir)
	if err != nil {
		return Job{}, err
	}
	match := receiptPattern.FindStringSubmatch(receipt)
	if match == nil {
		return Job{}, fmt.Errorf("sbatch gave no job number, but said %q", receipt)
	}
	return Job{ID: match[1], Cluster: match[2]}, nil
}

// script puts the user's options last, so that they win over the defaults.
func (a Array) script() string {
	var s strings.Builder
	s.WriteString("#!/bin/sh\n")
	for _, o := range append([]string{"--job-name=hearsay", "--output=%A_%a.log"}, a.Options...) {
		s.WriteString("#SBATCH " + o + "\n")
	}
	s.WriteString("exec")
	for _, word := range a.Command {
		s.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
	}
	s.WriteString(` "$SLURM_ARRAY_TASK_ID"` + "\n")
	return s.String()
}

// Active says whether any task of the job is still waiting or running. It lists
// all the user's jobs, because asking for one that Slurm has forgotten is an error.
func (j Job) Active(ctx context.Context) (bool, error) {
	queue, err := run(ctx, "", "squeue", j.on("--me", "--all", "--noheader", "--format=%F")...)
	return slices.Contains(strings.Fields(queue), j.ID), err
}

// Cancel ends every task of the job, even if ctx has itself been cancelled.
func (j Job) Cancel(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_, err := run(ctx, "", "scancel", j.on(j.ID)...)
	return err
}

func (j Job) on(args ...string) []string {
	if j.Cluster == "" {
		return args
	}
	return append([]string{"--clusters=" + j.Cluster}, args...)
}

func run(ctx context.Context, input, name string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", name, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}
