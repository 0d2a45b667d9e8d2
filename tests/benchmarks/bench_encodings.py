"""How many small tables each detector of encodings misreads."""

import bytesense
import chardet
import charset_normalizer
import numpy as np

from raolab.core.io.delimited import DETECTED_ENCODINGS
from support.results import Result

# The list of encodings was chosen on the first set, and then tried on the second.
CHOSEN_ON = {
    "cp1252": "Genève|Århus|°C|µm|Größe|Tromsø|€|Zürich|São Paulo|Málaga|café|Köln|Besançon|España|"
    "Göteborg|m²|Düsseldorf München Köln|Évry Nîmes Orléans|l’été – “x”|José Muñoz|Ærø|"
    "Jyväskylä|±|£",
    "cp1250": "Łódź|Plzeň|Kraków Gdańsk Poznań|Győr|České Budějovice|Žilina Košice",
    "cp1254": "İzmir|Muğla Şanlıurfa Eskişehir",
    "cp1251": "Москва|Київ|Казань Омск Самара",
    "cp932": "東京|大阪 名古屋 さっぽろ",
    "cp1253": "Αθήνα|Πάτρα Βόλος",
    "gb18030": "北京|上海 广州 深圳",
    "cp949": "서울|부산 대구 인천",
    "big5": "臺北 高雄",
    "cp1255": "חיפה",
    "cp1256": "القاهرة",
    "utf-8": "é|Łódź|東京|µ|°C",
    "utf-16": "é",
    "utf-16-le": "é|x",
    "utf-8-sig": "é",
}
TRIED_ON = {
    "cp1252": "Müller Jäger Schäfer|Côte Hélène Loïc|Ávila León Cádiz|Umeå Växjö Örebro|Höhe|año|½|"
    "Açores Guimarães|Forlì Cantù|Gewicht(µg)|Température(°C)|Straße|Øst Vest|crème brûlée|Preis€|"
    "N°|Montréal Québec|Reykjavík Ísafjörður|André|Lüneburg",
    "cp1250": "Wrocław Białystok Częstochowa|Přerov Třebíč|Pécs Hódmezővásárhely",
    "cp1251": "Температура|Пловдив Варна",
    "cp932": "温度|きょうと 神戸",
    "gb18030": "重量|天津 成都",
    "cp949": "온도",
    "cp1253": "Θερμοκρασία",
    "cp1254": "Ağrı Çankırı",
    "utf-8": "Höhe|温度",
    "utf-16": "Höhe",
    "utf-16-be": "Höhe",
}


def charset_normalizers(content):
    best = charset_normalizer.from_bytes(content, cp_isolation=DETECTED_ENCODINGS).best()
    return best and best.encoding


DETECTORS = {
    "bytesense": lambda b: bytesense.from_bytes(b, cp_isolation=DETECTED_ENCODINGS).encoding,
    "chardet": lambda b: chardet.detect(b, include_encodings=DETECTED_ENCODINGS)["encoding"],
    "charset-normalizer": charset_normalizers,
}


def tables(names, rng):
    """With the names in the header only, in the last row only, and in every row."""
    words = names.split()
    for header, last, every in ((names, "B", ["B"]), ("load", names, ["B"]), ("load", "B", words)):
        rows = [f"{n},{every[n % len(every)]},{rng.normal(500, 9):.2f}" for n in range(200)]
        yield "\n".join([f"no,site,{header}", *rows, f"200,{last},1.5"])


def run(_data):
    rng = np.random.default_rng(0)
    for title, names in (("chosen on", CHOSEN_ON), ("tried on", TRIED_ON)):
        files = [
            (text, text.encode(encoding))
            for encoding, listed in names.items()
            for each in listed.split("|")
            for text in tables(each, rng)
        ]
        for name, detect in DETECTORS.items():
            wrong = sum(
                content.decode(detect(content) or "ascii", "replace").lstrip("\ufeff") != text
                for text, content in files
            )
            yield Result(f"{name}: misread of the {len(files)} files it was {title}", wrong)
