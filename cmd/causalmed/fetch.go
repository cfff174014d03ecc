package main

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"causalmed/data/fetch"
	"causalmed/data/importer"
	"causalmed/data/safetext"
)

func newFetchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fetch " + strings.Join(fetch.Names(), "|"),
		Short: "Download the drug tables, NHANES or an open MIMIC demo",
		Long: `Download the drug tables, NHANES or an open MIMIC demo, and check each file against its
checksum. HTTPS_PROXY is honoured. No other command uses the network.`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: fetch.Names(),
	}
	out := folderFlag(command, "out", "where the files go (default: causalmed/NAME in your data folder)")
	mirror := command.Flags().String("mirror", "", "take the files from `URL`/NAME/ instead")
	command.RunE = func(command *cobra.Command, args []string) error {
		set, err := fetch.Find(args[0])
		if err != nil {
			return wrongCall{err}
		}
		if command.Flags().Changed("mirror") {
			if address, err := url.Parse(*mirror); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
				return wrongCallf("--mirror needs an address such as https://files.example.org/causalmed")
			}
			set = set.FromMirror(*mirror)
		}
		fmt.Fprintf(os.Stderr, "%s\n%s\n\n", set.Title, set.Terms)
		bar, dir := newProgress(), cmp.Or(*out, fetch.Folder(set.Name))
		err = fetch.Downloader{Progress: fileProgress(bar, "downloading")}.Download(command.Context(), set, dir)
		bar.clear()
		if err != nil {
			return err
		}
		fmt.Printf("Checked %d files in %s\n", len(set.Files), safetext.Terminal(dir))
		if set.Source == importer.NHANES && *out == "" {
			fmt.Println("Import them with: causalmed import nhanes --out nhanes")
		} else if set.Source != "" {
			fmt.Println("Import them with:", safetext.Terminal(importer.Found{Source: set.Source, Dir: dir}.Command()))
		}
		return nil
	}
	return command
}
