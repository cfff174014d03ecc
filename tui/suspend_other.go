//go:build !unix

package tui

import "errors"

func (suspension) Run() error { return errors.ErrUnsupported }
