package render

import (
	"bytes"
	"embed"
	"html/template"
	"math"
	"reflect"
	"sync"
)

//go:embed page.html page.css
var pageFiles embed.FS

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"plain":  Plain,
		"kind":   func(block Block) string { return reflect.Indirect(reflect.ValueOf(block)).Type().Name() },
		"svg":    func(f Figure) template.HTML { return template.HTML(f.SVG()) }, // a drawing escapes its own text
		"abs":    math.Abs,
		"points": func(value float64) string { return Fixed(100*value, 0) },
	}).ParseFS(pageFiles, "*"))
})

// HTML writes the document as one page, which loads nothing and runs no script.
func (d *Document) HTML() []byte {
	var out bytes.Buffer
	if err := page().Execute(&out, d); err != nil {
		panic(err)
	}
	return out.Bytes()
}
