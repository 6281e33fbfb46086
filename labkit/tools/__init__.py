"""Tools that know no domain. This front page also names the bank's, which the lessons use beside them."""

from labkit.tools.standard import calculator, live_web_search, relabel, web_search
lazy from labkit.bank.text_tools import DESCRIPTIONS, all_tools, get_transactions, search_documents
