"""Reading the HTML report in a browser."""


def rows(page):
    return page.locator("#rows .id").all_text_contents()


def cards(page):
    return page.locator("details:visible summary strong").all_text_contents()
