package reports

import (
	"html"
	"strings"
	"unicode"
)

// Markdown renders the whole report but its charts, in GitHub's dialect.
func (r Report) Markdown() []byte {
	var findings strings.Builder
	for _, f := range r.Findings {
		findings.WriteString(markdownLine("- ", f, ""))
	}
	parts := []string{markdownLine("# ", r.Title, ""), markdownLine("", r.Summary, ""), findings.String()}
	for _, w := range r.Warnings {
		parts = append(parts, markdownLine("> **Warning:** ", w, ""))
	}
	for _, s := range r.Sections {
		if body := paragraphs(s.Blocks, markdownBlock); body != "" {
			parts = append(parts, markdownLine("## ", s.Title, ""), body)
		}
	}
	return []byte(joinParagraphs(parts))
}

func markdownBlock(b Block) string {
	switch b := b.(type) {
	case Text:
		return markdownLine("", string(b), "")
	case Code:
		return markdownCode(b)
	}
	t := tabulate(b)
	if len(t.Rows) == 0 {
		return ""
	}
	return joinParagraphs([]string{markdownLine("**", t.Title, "**"), markdownTable(t), markdownLine("", t.Note, "")})
}

func markdownCode(c Code) string {
	fence := "```"
	for strings.Contains(c.Text, fence) {
		fence += "`"
	}
	code := fence + "\n" + terminalCode(c.Text) + fence + "\n"
	if c.Folded {
		return "<details><summary>" + html.EscapeString(oneLine(c.Title)) + "</summary>\n\n" + code + "\n</details>\n"
	}
	return joinParagraphs([]string{markdownLine("**", c.Title, "**"), code})
}

func markdownTable(t Table) string {
	var out strings.Builder
	line := func(text func(column int) string) {
		for column := range t.Columns {
			out.WriteString("| " + text(column) + " ")
		}
		out.WriteString("|\n")
	}
	line(func(column int) string { return escapeMarkdown(t.Columns[column]) })
	line(func(column int) string {
		if t.holdsFigures(column) {
			return "--:"
		}
		return "---"
	})
	for row := range t.Rows {
		line(func(column int) string {
			c := t.cell(row, column)
			if c.Tone == Bad {
				return "**" + escapeMarkdown(c.Text) + "**"
			}
			return escapeMarkdown(c.Text)
		})
	}
	return out.String()
}

// markdownLine returns text between marks, or nothing if there is no text.
func markdownLine(before, text, after string) string {
	if text = escapeMarkdown(text); text == "" {
		return ""
	}
	// At the start of a line these would open a list or underline a heading.
	if number := len(text) - len(strings.TrimLeft(text, "0123456789")); number == 0 && strings.ContainsAny(text[:1], "-+=") ||
		number > 0 && (strings.HasPrefix(text[number:], ". ") || strings.HasPrefix(text[number:], ") ")) {
		text = text[:number] + `\` + text[number:]
	}
	return before + text + after + "\n"
}

func escapeMarkdown(text string) string {
	var out strings.Builder
	runes := []rune(oneLine(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<' || r == '>' || r == '&':
			out.WriteString(html.EscapeString(string(r)))
		case r == '_' && inWord(i-1) && inWord(i+1): // never emphasis, and common in names
			out.WriteRune(r)
		case strings.ContainsRune("\\`*_[]|~#$@", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
