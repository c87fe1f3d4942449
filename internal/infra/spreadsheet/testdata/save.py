"""Has LibreOffice save the tests' workbooks afresh from their sources.

Run it from the top of the repository, with Debian's libreoffice-calc-nogui and python3-uno:

    /usr/bin/python3 internal/infra/spreadsheet/testdata/save.py
"""

import pathlib
import subprocess
import tempfile
import time

import uno
from com.sun.star.beans import NamedValue, PropertyValue
from com.sun.star.connection import NoConnectException

FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".xls": "MS Excel 97", ".ods": "calc8"}
HERE = pathlib.Path("internal/infra/spreadsheet/testdata").resolve()
IMPORTER = pathlib.Path("internal/importer/testdata").resolve()


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(120):
        try:
            office = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            return office.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", office)
        except NoConnectException:
            time.sleep(1)
    raise TimeoutError("LibreOffice did not start")


def save(desktop, source, target, suffixes=(".xlsx", ".xls"), opening={}, **saving):
    book = desktop.loadComponentFromURL(source.as_uri(), "_blank", 0, properties(Hidden=True, **opening))
    book.calculateAll()
    for suffix in suffixes:
        book.storeToURL(target.with_suffix(suffix).as_uri(), properties(FilterName=FILTERS[suffix], **saving))
    book.close(True)


with tempfile.TemporaryDirectory() as name:
    scratch = pathlib.Path(name)
    pipe = f"pipe,name={scratch.name};urp;"
    office = subprocess.Popen(["soffice", "--headless", f"--accept={pipe}", f"-env:UserInstallation={scratch.as_uri()}"])
    desktop = connect(pipe)
    try:
        cells, from1904 = HERE / "cells.fods", scratch / "1904.fods"
        epoch = '<table:calculation-settings><table:null-date table:date-value="1904-01-01"/></table:calculation-settings>'
        from1904.write_text(cells.read_text().replace("<office:spreadsheet>", "<office:spreadsheet>" + epoch))
        save(desktop, cells, HERE / "cells", FILTERS)
        save(desktop, from1904, HERE / "cells-1904")
        save(desktop, cells, HERE / "password", [".xls"], Password="deodar")
        secret = uno.Any("[]com.sun.star.beans.NamedValue", (NamedValue("CryptoType", "Standard"), NamedValue("OOXPassword", "deodar")))
        save(desktop, cells, HERE / "password", [".xlsx"], EncryptionData=secret)
        utf8 = {"FilterName": "Text - txt - csv (StarCalc)", "FilterOptions": "44,34,76"}
        save(desktop, HERE / "strings.csv", HERE / "strings", opening=utf8)
        save(desktop, IMPORTER / "homestay.fods", IMPORTER / "homestay")
    finally:
        desktop.terminate()
        office.wait()
