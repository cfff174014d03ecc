package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// program is the real binary, built once for all tests.
var program string

func TestMain(m *testing.M) {
	// Under nohup the programs that the tests start would ignore a hang-up too, unless it is caught here.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	dir, err := os.MkdirTemp("", "causalmed-bin")
	must(err)
	defer os.RemoveAll(dir)
	if program = filepath.Join(dir, "causalmed"); runtime.GOOS == "windows" {
		program += ".exe"
	}
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// TestScripts runs the command lines in testdata/script. Besides testscript's
// own commands they have "exits CODE ARGS...", which runs causalmed and checks its exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("XDG_DATA_HOME", filepath.Join(env.WorkDir, "xdg"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("causalmed", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
				if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "goroutine") {
					ts.Fatalf("it panicked")
				}
			},
		},
	})
}

// user runs the program in a home of their own.
type user struct {
	*testing.T
	home string
	as   *syscall.SysProcAttr
}

func newUser(t *testing.T) user { return user{T: t, home: t.TempDir()} }

func (u user) command(args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	// CI is left out, because it hides the wait for a terminal's answer.
	command.Dir, command.Env = u.home, []string{"HOME=" + u.home, "XDG_DATA_HOME=" + u.home, "TERM=xterm-256color", "LANG=C.UTF-8"}
	command.SysProcAttr = u.as
	return command
}

// output runs a command that must succeed.
func (u user) output(args ...string) string {
	u.Helper()
	command, stderr := u.command(args...), &strings.Builder{}
	command.Stderr = stderr
	stdout, err := command.Output()
	require.NoError(u, err, stderr.String())
	return string(stdout)
}

// refusal runs a command that must fail, and returns what it said.
func (u user) refusal(args ...string) string {
	u.Helper()
	said, err := u.command(args...).CombinedOutput()
	require.Error(u, err, string(said))
	return string(said)
}

func (u user) read(name string) string {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.home, name))
	require.NoError(u, err)
	return string(content)
}

func (u user) write(name, content string) {
	u.Helper()
	path := filepath.Join(u.home, name)
	require.NoError(u, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u, os.WriteFile(path, []byte(content), 0o600))
}
