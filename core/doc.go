// Package core is the API that both front ends call. Data flows through its
// sub-packages once, left to right:
//
//	settings -> pipeline -> folder -> query -> explain -> render -> report
//	                                        -> audit, compare, export, study
//
// None of them knows of the terminal.
package core
