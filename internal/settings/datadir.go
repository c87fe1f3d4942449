package settings

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// defaultDataDir is where the system expects a user's programs to keep data. It
// is empty for a user with no home.
func defaultDataDir() string {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "nightbook")
	}
	home, err := os.UserHomeDir()
	if err != nil { // Service managers often set no HOME.
		account, err := user.Current()
		if err != nil || account.HomeDir == "" {
			return ""
		}
		home = account.HomeDir
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "nightbook")
	case "windows":
		return filepath.Join(home, "AppData", "Local", "nightbook")
	}
	return filepath.Join(home, ".local", "share", "nightbook")
}
