// Package ui is what the explorer adds to Lip Gloss and Bubbles: a palette,
// text that is inert, keys with their manual, panes, dialogs and background jobs.
//
// A Line is a string that Lip Gloss has styled. It is a type of its own so that
// a name from a user's file can reach the screen only through Style.Text.
package ui
