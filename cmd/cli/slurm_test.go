//go:build linux

package cli_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const slurmConfig = `ClusterName=test
SlurmctldHost=%[2]s(%[3]s)
SlurmctldPort=%[4]d
SlurmdPort=%[5]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=%[6]s
SlurmdUser=%[6]s
AuthInfo=socket=%[1]s/munge.socket
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=3
NodeName=%[2]s NodeAddr=%[3]s CPUs=3 State=UNKNOWN
PartitionName=short Nodes=ALL Default=YES State=UP
`

// startSlurm starts a one-node cluster of its own on loopback, with its own key,
// and points Slurm's commands at it until the test ends.
func startSlurm(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a cluster takes seconds to start")
	}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed (Debian: slurmctld slurmd slurm-client munge)", program)
		}
	}
	me, err := user.Current()
	if err != nil || me.Uid != "0" {
		t.Skip("slurmd needs root to start jobs")
	}
	host, address := loopbackHost(t)
	dir, err := os.MkdirTemp("", "slurm") //nolint:usetesting // the path of a socket must be short
	mustNot(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	config := filepath.Join(dir, "slurm.conf")
	mustNot(t, os.WriteFile(config, fmt.Appendf(nil, slurmConfig, dir, host, address, freePort(t), freePort(t), me.Username), 0o600))
	mustNot(t, os.WriteFile(dir+"/munge.key", []byte(rand.Text()+rand.Text()), 0o600))
	t.Setenv("SLURM_CONF", config)

	startDaemon(t, "munged", "--foreground", "--force", "--key-file="+dir+"/munge.key", "--socket="+dir+"/munge.socket",
		"--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	eventually(t, "munged listens", func() bool { _, err := os.Stat(dir + "/munge.socket"); return err == nil })
	startDaemon(t, "slurmctld", "-D")
	startDaemon(t, "slurmd", "-D")
	eventually(t, "the node is idle", func() bool { return slurmSays("sinfo", "--noheader", "--format=%T") == "idle" })
}

// loopbackHost returns the machine's name and its address, on which Slurm will listen.
func loopbackHost(t *testing.T) (host, address string) {
	host, err := os.Hostname()
	mustNot(t, err)
	ip, err := net.ResolveIPAddr("ip4", host)
	if err != nil || !ip.IP.IsLoopback() {
		t.Skipf("Slurm listens on the address of the host's name, and %s is not on loopback; add it to /etc/hosts as 127.0.0.1", host)
	}
	host, _, _ = strings.Cut(host, ".")
	return host, ip.String()
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	mustNot(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func startDaemon(t *testing.T, name string, args ...string) {
	var log bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	mustNot(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%s:\n%s", name, &log)
		}
	})
}

func slurmSays(name string, args ...string) string {
	out, _ := exec.Command(name, args...).CombinedOutput()
	return strings.TrimSpace(string(out))
}

func queueEmpties(t *testing.T) {
	t.Helper()
	eventually(t, "the queue empties", func() bool { return slurmSays("squeue", "--noheader") == "" })
}

func TestSweepsOnSlurm(t *testing.T) {
	startSlurm(t)
	want := localTable(t)
	onSlurm := func(dir string, more ...string) []string {
		return sweepWords(dir, append(more, "--executor", "slurm")...)
	}

	t.Run("the table is that of a local sweep, though a task is lost", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), `it's $(a) "b"`)
		mustNot(t, hearsay(t, onSlurm(dir, "--detach", "--sbatch", "--hold --comment=mine")...).Run())
		job, comment, _ := strings.Cut(slurmSays("squeue", "--noheader", "--format=%F %k"), " ")
		if comment != "mine" {
			t.Fatalf("the user's options were lost: job %s has the comment %q", job, comment)
		}
		if refusal := slurmSays("scancel", job+"_1") + slurmSays("scontrol", "release", job+"_0,"+job+"_2"); refusal != "" {
			t.Fatal(refusal)
		}
		log, err := hearsay(t, onSlurm(dir)...).CombinedOutput()
		if err != nil || !bytes.Contains(log, []byte("picked up Slurm job "+job)) || !bytes.Contains(log, []byte("submitted Slurm job")) {
			t.Fatalf("%v: %s", err, log)
		}
		wantTable(t, dir, want)
	})

	t.Run("a detached sweep is collected later", func(t *testing.T) {
		dir := t.TempDir()
		mustNot(t, hearsay(t, onSlurm(dir, "--detach", "--tasks", "2")...).Run())
		queueEmpties(t)
		execute(t, "merge", dir, "--out", dir)
		wantTable(t, dir, want)
	})

	t.Run("an interrupt cancels the array", func(t *testing.T) {
		cmd := hearsay(t, onSlurm(t.TempDir(), "--sbatch=--hold")...)
		mustNot(t, cmd.Start())
		eventually(t, "the array is queued", func() bool { return slurmSays("squeue", "--noheader") != "" })
		mustNot(t, cmd.Process.Signal(os.Interrupt))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("exit status %d", cmd.ProcessState.ExitCode())
		}
		queueEmpties(t)
	})

	t.Run("sbatch's refusal is passed on", func(t *testing.T) {
		if log, err := hearsay(t, onSlurm(t.TempDir(), "--sbatch=--partition=none")...).CombinedOutput(); err == nil || !bytes.Contains(log, []byte("invalid partition")) {
			t.Errorf("%v: %s", err, log)
		}
	})
}
