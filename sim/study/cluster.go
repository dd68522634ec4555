package study

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hearsay-sim/hearsay/sim/atomicfile"
	"github.com/hearsay-sim/hearsay/sim/study/slurm"
)

// TaskCommand is the hidden command by which a task of an array calls [Lab.RunTask].
const TaskCommand = "sweep-task"

const (
	// fruitlessMax is how many arrays in a row may finish no run before a sweep gives up.
	fruitlessMax = 3
	// Polling slows down from the first pause to the last, to spare the controller.
	firstPause, lastPause = 250 * time.Millisecond, 30 * time.Second
	// silenceMax is how many times in a row squeue may fail, as it does on a restart.
	silenceMax = 20
)

// Cluster runs sweeps as Slurm job arrays. Its nodes must see the sweep's folder.
type Cluster struct {
	// Options are for sbatch, each written as it would follow #SBATCH.
	Options []string
	// Tasks is the most tasks in an array, or 0 for the cluster's own limit. If there
	// are more runs, each task takes several.
	Tasks int
	// Detach leaves the array in the queue rather than wait for it. Running the same
	// sweep again picks it up.
	Detach bool
	// Notify is told of each array that is submitted or picked up.
	Notify func(message string)
}

// ErrQueued says that a detached sweep is still on the cluster.
var ErrQueued = errors.New("the sweep is in Slurm's queue")

// jobFile remembers an array for a later process.
type jobFile struct {
	Header
	slurm.Job
	// Pending counts the runs that it was given.
	Pending int `json:"pending"`
}

// dispatch is one sweep's dealings with the cluster.
type dispatch struct {
	*Cluster
	sweep  *Sweep
	office office
}

// RunOn has the cluster do the runs of this shard that have no result yet. The runs
// of a task that dies are submitted again. If ctx ends, the array is cancelled.
func (w *Sweep) RunOn(ctx context.Context, c *Cluster) error {
	place, err := w.office()
	if err != nil {
		return err
	}
	d := dispatch{c, w, place}
	job, err := load[jobFile](place.jobFile(), kindJob)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		_, err = w.retryPending()
	case err == nil:
		c.Notify("picked up Slurm job " + job.ID)
	}
	if err != nil {
		return err
	}
	for fruitless := 0; ; {
		if job != nil {
			if err := d.await(ctx, job.Job); err != nil {
				return err
			}
		}
		lost := d.lost()
		if fruitless++; job == nil || len(lost) < job.Pending {
			fruitless = 0
		}
		switch {
		case len(lost) == 0:
			return place.close()
		case fruitless == fruitlessMax:
			return errors.Join(fmt.Errorf("%d arrays in a row finished no run; their logs are in %s", fruitless, place), place.close())
		}
		if job, err = d.submit(ctx, lost); err != nil {
			return err
		}
	}
}

// office returns a folder that only this very sweep and shard use, so that a changed
// sweep disturbs no task that is still queued.
func (w *Sweep) office() (office, error) {
	id := sha256.Sum256(fmt.Append(nil, w.plan.Cells, w.plan.Seeds, w.shard))
	path, err := filepath.Abs(filepath.Join(string(w.store), "slurm", fmt.Sprintf("%x", id[:6])))
	return office(path), err
}

// lost lists the runs that have left no trace. One that failed by itself would only
// fail again.
func (d dispatch) lost() []int {
	w := d.sweep
	return slices.DeleteFunc(w.pending(), func(run int) bool { return w.store.failure(w.plan.name(run)) != nil })
}

func (d dispatch) submit(ctx context.Context, runs []int) (*jobFile, error) {
	limit := slurm.MaxTasks(ctx)
	tasks := min(len(runs), limit, cmp.Or(d.Tasks, limit))
	if err := cmp.Or(d.office.open(d.sweep, runs, tasks), ctx.Err()); err != nil {
		return nil, err
	}
	job, err := slurm.Submit(ctx, slurm.Array{
		Tasks: tasks, Dir: string(d.office), Options: d.Options,
		Command: []string{d.office.program(), TaskCommand, string(d.office)},
	})
	if err != nil {
		return nil, err
	}
	file := &jobFile{header(kindJob), job, len(runs)}
	if err := save(d.office.jobFile(), file); err != nil {
		return nil, errors.Join(err, job.Cancel(ctx))
	}
	d.Notify(fmt.Sprintf("submitted Slurm job %s (runs: %d, tasks: %d)", job.ID, len(runs), tasks))
	return file, nil
}

func (d dispatch) await(ctx context.Context, job slurm.Job) error {
	for pause, silence := firstPause, 0; ; pause = min(pause*5/4, lastPause) {
		active, err := job.Active(ctx)
		if silence++; err == nil {
			silence = 0
		}
		switch {
		case ctx.Err() != nil:
			return d.cancel(ctx, job)
		case err == nil && !active:
			return nil
		case d.Detach:
			return cmp.Or(err, ErrQueued)
		case silence == silenceMax:
			return fmt.Errorf("lost sight of Slurm job %s; run this again to pick it up: %w", job.ID, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (d dispatch) cancel(ctx context.Context, job slurm.Job) error {
	if err := job.Cancel(ctx); err != nil {
		d.Notify(fmt.Sprintf("could not cancel Slurm job %s: %v", job.ID, err))
	} else {
		d.Notify("cancelled Slurm job " + job.ID)
	}
	return ctx.Err()
}

// open copies the program and the scenarios, so that the user is free to rebuild
// and edit while the tasks wait.
func (o office) open(w *Sweep, runs []int, tasks int) error {
	if err := os.MkdirAll(string(o), 0o777); err != nil {
		return err
	}
	all := orders{Header: header(kindOrders), Source: w.plan.Source, Shown: w.plan.Shown, Tasks: tasks}
	for _, a := range w.plan.Axes {
		all.Varied = append(all.Varied, a.Path)
	}
	for i, run := range runs {
		point, seed := w.plan.locate(run)
		key := w.plan.Cells[point].Key
		if all.Runs = append(all.Runs, order{key, seed}); i > 0 && all.Runs[i-1].Key == key {
			continue
		}
		variant, err := w.subject.at(w.points[point])
		if err != nil {
			return err
		}
		if err := atomicfile.Write(o.scenarioFile(key), variant.Scenario.YAML()); err != nil {
			return err
		}
	}
	return cmp.Or(o.installProgram(), save(o.ordersFile(), all))
}

func (o office) installProgram() error {
	program, err := readProgram()
	if err != nil {
		return err
	}
	return cmp.Or(atomicfile.Write(o.program(), program), os.Chmod(o.program(), 0o755))
}

// close leaves only the logs.
func (o office) close() error {
	files, err := os.ReadDir(string(o))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, f := range files {
		if name := filepath.Join(string(o), f.Name()); name == o.program() || filepath.Ext(name) == ".json" || filepath.Ext(name) == ".yaml" {
			err = errors.Join(err, os.Remove(name))
		}
	}
	return err
}
