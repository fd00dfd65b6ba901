from combench.records.schema import TABLES
from combench.reports.glossary import glossary


def test_the_manual_has_the_current_glossary(request):
    page = (request.config.rootpath / "docs/columns.md").read_text()
    assert page == glossary() + "\n", "run `make glossary`"
    assert all(column.meaning in page for table in TABLES.values() for column in table)
