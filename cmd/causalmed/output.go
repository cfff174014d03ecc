package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"causalmed/core/folder"
	"causalmed/data/records"
)

// writeOut sends results to standard output, or if there is a path, to a file
// that only its owner can read and that appears whole or not at all. It never
// replaces a file of a cohort or of a run, nor any of the command's inputs.
func writeOut(path string, write func(io.Writer) error, inputs ...string) error {
	if path == "" || path == "-" {
		return writeBuffered(os.Stdout, write)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe or a device cannot be replaced.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(file, write), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if path = target; records.Owns(path) || folder.Owns(path) || slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, path) }) {
			return wrongCallf("--out %s would replace a file of a cohort or a run: choose another name", path)
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(writeBuffered(draft, write), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
