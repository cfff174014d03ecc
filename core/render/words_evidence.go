package render

import (
	"cmp"
	"fmt"
	"strings"

	"causalmed/causal"
	"causalmed/core/explain"
)

// Finding is the headline of a pair's evidence.
func Finding(finding explain.Finding) string {
	return [...]string{
		explain.TooFew: "Too few visits to judge", explain.LinkFor: "Direct link", explain.LinkAgainst: "Direct link, against the drug",
		explain.Removed: "Removed by adjustment", explain.TooWeak: "Too weak for a link", explain.NoLink: "No link found",
	}[finding]
}

// Interval is the 95% interval of an effect, in points.
func Interval(x explain.Evidence) string { return Points(x.Low) + " to " + Points(x.High) }

// Effect ends the sentence that Finding starts.
func Effect(x explain.Evidence) string {
	if !x.Enough {
		return "." + When(x.Required, " The user gave this link.")
	}
	return fmt.Sprintf(": effect %s points (95%% interval %s).", Points(x.Effect), Interval(x)) +
		When(x.Finding() == explain.TooWeak, " A link must pass a stricter test, as it is one of many pairs tried.")
}

// Grounds gives, in sentences, a pair's counts and its adjustment set. A pair with too few visits has none.
func Grounds(x explain.Evidence) []string {
	if !x.Enough {
		return nil
	}
	counts := fmt.Sprintf("Given in %s of its %s (%s); crude difference %s.",
		Number(x.Together), Count(x.Visits, "training visit"), Percent(x.Cooccurrence), Points(x.Crude))
	counts += When(x.Required, " The user gave this link.")
	covariates := explain.Each(x.Covariates, func(c causal.Covariate) string {
		return cmp.Or(When(c == causal.TakenBefore, "having had the drug"), c.String())
	})
	if adjusted := Join("; ", When(x.Stratified, "the coding era or site"), strings.Join(covariates, "; "), Names(x.AdjustedFor)); adjusted != "" {
		return []string{counts, "Adjusted for " + adjusted + "."}
	}
	return []string{counts, "The drug has no other linked cause to adjust for. A prior shrinks the crude difference a little."}
}

// Route names the path behind a removed association, and is empty where its direction is not known.
func Route(route explain.Route) string {
	return [...]string{explain.BackdoorPath: "a backdoor path", explain.IndirectPath: "an indirect path"}[route]
}

// ExplainedBy names the indication behind a removed association, and its path.
func ExplainedBy(x explain.Evidence) string {
	if x.Backdoor == nil {
		return "no single cause"
	}
	return Join(": ", x.Backdoor.Label(), Route(x.Route))
}
