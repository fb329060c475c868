package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const referencePath = "../../docs/commands.md"

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := reference(newRootCommand(&app{}))
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is stale; run make docs-commands (%v)", err)
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range allCommands(newRootCommand(&app{})) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			invocation, isOurs := strings.CutPrefix(strings.TrimSpace(line), displayName)
			if !isOurs {
				continue
			}
			words := strings.Fields(invocation)
			if end := slices.IndexFunc(words, func(word string) bool { return word == "|" || word == ">" }); end >= 0 {
				words = words[:end]
			}
			found, args, err := newRootCommand(&app{}).Find(words)
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}

// allCommands lists the commands as help does.
func allCommands(root *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{root}
	for _, group := range root.Groups() {
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				commands = append(commands, cmd)
			}
		}
	}
	return commands
}

func reference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Commands and flags\n\n<!-- Made from the help texts by `make docs-commands`. -->\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range allCommands(root) {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), anchor(cmd.CommandPath()), cmd.Short)
	}
	for _, cmd := range allCommands(root) {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n", cmd.CommandPath(), cmd.UseLine())
		if cmd.Long != "" {
			fmt.Fprintf(&page, "\n%s\n", cmd.Long)
		}
		fmt.Fprintf(&page, "```\n\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimPrefix(cmd.Example, "  "), "\n  ", "\n"))
		page.WriteString(flagTable(flagsIn(cmd, sectionOwn)))
		if flagsIn(cmd, sectionCluster).HasFlags() {
			fmt.Fprintf(&page, "\nIt also takes the [cluster flags](#%s) and [kubectl flags](#%s).\n", anchor(sectionCluster), anchor(sectionKubectl))
		}
	}
	for _, section := range flagSections[1:] {
		fmt.Fprintf(&page, "\n## %s\n%s", section, flagTable(flagsIn(root, section)))
	}
	return page.String()
}

func anchor(heading string) string { return strings.ToLower(strings.ReplaceAll(heading, " ", "-")) }

func flagTable(flags *pflag.FlagSet) string {
	if !flags.HasFlags() {
		return ""
	}
	rows := []string{"", "| Flag | Does |", "|---|---|"}
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		escape := strings.NewReplacer("|", `\|`)
		rows = append(rows, fmt.Sprintf("| `%s` | %s |", escape.Replace(name), escape.Replace(usage)))
	})
	return strings.Join(rows, "\n") + "\n"
}
