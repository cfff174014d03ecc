// Package records turns the tables that people bring into a cohort, and writes
// cohorts back. It settles spelling and dates, so nothing above it sees either.
package records
