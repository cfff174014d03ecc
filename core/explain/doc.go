// Package explain answers the explorer's questions about a run: why a visit got
// its drugs, why a code and a drug go together, and what was learned about a code. Answers
// are plain values, filled by the forward pass that makes the prediction.
package explain
