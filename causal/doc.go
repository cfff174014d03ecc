// Package causal mines a cohort's training patients for the two things that
// CausalMed adds to a recommender: a causal graph for each visit (eq. 2-3), and
// the effect of each diagnosis and procedure on the prescribing of each drug.
//
// Everything starts from [Count]. The cohort search is in package boss and its score
// in package family; the paper's search is in package ges and its score in package
// score; the logistic models are in package glm. No result depends on the number of threads.
package causal
