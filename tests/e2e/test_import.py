import csv
import gzip

import pytest
from google.protobuf.json_format import MessageToDict

CLEAN = """user_id,item_id,behavior,time,value
ann,thé,view,2024-02-01 08:30:00,1.5
ann,thé,view,2024-02-01 08:30:00,1.5
bob,"pot, big",purchase,2024-02-13 09:00:00,1200
"""

SPELLINGS = {
    "gzip": gzip.compress(CLEAN.encode()),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "excel": (
        "Shop events;;;;\n;;;;\nUser ID;Item ID;Behaviour;Time;Value\n"
        "ann;thé;View;01.02.2024 08:30;1,5\n;;;;\nann;thé;View;01.02.2024 08:30;1,5\n"
        "bob;pot, big;PURCHASE;13.02.2024 09:00;1.200\n"
    ).encode(),
    "utf-16 with the month first": (
        "USER_ID\tITEM_ID\tEVENT_TYPE\tDate\tTime\tEVENT_VALUE\n"
        + "ann\tthé\tview\t2/1/2024\t8:30 AM\t1.5\n" * 2
        + "bob\tpot, big\tbuy\t2/13/2024\t9:00 AM\t1,200\n"
    ).encode("utf-16"),
    "dots with the month first, and a lookalike column": (
        "userId,user_id,item_id,behavior,time,value\n"
        + "x,ann,thé,view,02.01.2024 08:30,1.5\n" * 2
        + 'x,bob,"pot, big",purchase,02.13.2024 09:00,1200\n'
    ).encode(),
    "retailrocket, unsorted": (
        'timestamp,visitorid,event,itemid,amount\n1707814800000,bob,transaction,"pot, big",1200\n'
        + "1706776200000,ann,view,thé,1.5\n" * 2
    ).encode(),
    "json lines": (
        '{"userId":"ann","itemId":"th\\u00e9","behavior":"view","time":1706776200,"value":1.5}\n'
        * 2
        + '{"value":1200,"itemId":"pot, big","userId":"bob","behavior":"purchase",'
        + '"time":"2024-02-13T10:00:00+01:00"}'
    ).encode(),
}


@pytest.fixture
def load(server, tmp_path):
    def run(content, *flags, kind="events", status=0):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return server.cli("import", kind, path, *flags, status=status)

    return run


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_holds_the_same_events_as_the_clean_file(load, spelling):
    assert load(CLEAN).stdout == "3 accepted, 0 duplicate, 0 rejected\n"
    assert load(SPELLINGS[spelling]).stdout == "0 accepted, 3 duplicate, 0 rejected\n"


def test_options_for_what_cannot_be_worked_out(load):
    load(CLEAN)
    rows = "ann|thé|1|01/02/2024 09:30|1.5\n".encode("cp1252")
    flags = ["--columns", "who,item,type,time,value", "--map", "user_id=who"]
    flags += ["--behavior-map", "1=view", "--timezone", "Europe/Paris"]
    assert "--encoding" in load(rows, *flags, status=3).stderr
    flags += ["--encoding", "windows-1252"]
    assert "--date-order" in load(rows, *flags, status=1).stderr
    assert "1 duplicate" in load(rows, *flags, "--date-order", "dmy").stdout


def test_a_pipe_and_a_dry_run(server):
    assert server.cli_json("import", "events", "-", "--dry-run", stdin=CLEAN)["accepted"] == 3
    assert server.stats().events == 0


def test_bad_rows_are_reported_with_their_lines_and_the_rest_load(load, tmp_path):
    rejects = tmp_path / "rejects.csv"
    rows = 'user,item,event\na,"open,view\nb,tea,view\n=c,tea,stare\nd,,view\n'
    rows += 'e,tea,view,9\nf,5" nail,view\n'
    done = load(rows, "--rejects", rejects, status=3)
    assert done.stdout == "2 accepted, 0 duplicate, 4 rejected\n"
    assert 'line 4: behavior "stare" is not one of' in done.stderr
    copied = list(csv.DictReader(rejects.read_text().splitlines()))
    assert [row["rejected_line"] for row in copied] == ["2", "4", "5", "6"]
    assert copied[1]["user"] == "'=c"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"who,item\na,b\n", "--map user_id=COLUMN"),
        (b"PK\x03\x04\x00\x00", "save a workbook as CSV"),
        (gzip.compress(CLEAN.encode() * 9000)[:-20], "unexpected end of file"),
        (b"x" * 2_000_000, "line 1 is over"),
    ],
    ids=["empty", "unknown column", "workbook", "cut short", "endless line"],
)
def test_a_file_that_cannot_be_read_says_why(load, content, cause):
    assert cause in load(content, status=1).stderr


def test_orders_and_jd_actions(load, server):
    orders = "StockCode,Quantity,UnitPrice,CustomerID\ntea,2,1.5,ann\npot,-1,9,ann\n"
    jd = "user_id,sku_id,time,model_id,type,cate,brand\n12.0,7,2016-02-01 00:00:01,,4,8,3\n"
    load(orders)
    load(jd)
    same = "user_id,item_id,behavior,time,value\nann,tea,purchase,,3\nann,pot,return,,9\n"
    assert "3 duplicate" in load(same + "12,7,purchase,2016-02-01 00:00:01,\n").stdout


def test_items_and_users_keep_their_columns_as_attributes(load, server):
    load("movieId,title,genres,code,price,hidden\n1,1984,Drama|War,007,2.5,yes\n", kind="items")
    load('{"id": 5, "age": 30, "zip": "10115"}\n', kind="users")
    item = server.call("GetItems", item_ids=["1"]).items[0]
    assert item.hidden
    attributes = {"title": "1984", "genres": ["Drama", "War"], "code": "007", "price": 2.5}
    assert MessageToDict(item.attributes) == attributes
    user = server.call("GetUsers", user_ids=["5"]).users[0]
    assert MessageToDict(user.attributes) == {"age": 30, "zip": "10115"}


def test_a_mended_file_of_rejects_loads_as_the_rows_were_meant(load, server, tmp_path):
    rejects = tmp_path / "rejects.csv"
    load("id,Name,hidden\ntea,Green tea,maybe\n", "--rejects", rejects, kind="items", status=3)
    load(rejects.read_text().replace('"maybe"', "no", 1), kind="items")
    item = server.call("GetItems", item_ids=["tea"]).items[0]
    assert MessageToDict(item.attributes) == {"Name": "Green tea"}
    assert "Green tea" in server.cli("recommend").stdout


def test_mapping_a_field_that_items_lack_is_refused(load):
    done = load("id,Cost\ntea,2\n", "--map", "price=Cost", kind="items", status=1)
    assert '"price" is not one of: item_id, hidden' in done.stderr
