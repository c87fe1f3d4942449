// Package chromium holds the tests that drive the pages in a real browser. They
// look for Chromium or Chrome on PATH, or at NIGHTBOOK_TEST_BROWSER, and are left
// out if there is none, unless CI is set.
package chromium
