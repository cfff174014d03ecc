// Package causal mines a cohort's training patients for the two things that
// CausalMed adds to a recommender: a causal graph for each visit (eq. 2-3), and
// the effect of each diagnosis and procedure on the prescribing of each drug.
//
// Everything starts from [Count]. The search itself is in package ges, its
// score in package score, and the logistic models in package glm. No result
// depends on the number of threads.
package causal
