// Package render is how the program speaks. Its vocabulary has the one wording
// of each figure and judgement, as plain strings that still hold users' text as
// it is. Its Document, Sheet and Drawing lay strings out, and keep them inert in
// each format.
package render
