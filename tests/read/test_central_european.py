"""cp1250 and cp1252 put other letters on the same bytes, so only the words tell them apart."""

import pytest

import rosenblatt

TOWNS = [
    (
        "cp1250",
        "Łódź Kraków Gdańsk Wrocław Poznań Białystok Toruń Częstochowa Rzeszów Płock Elbląg Wałbrzych",
    ),
    ("cp1250", "Plzeň Děčín Třebíč Kroměříž Přerov Havířov Prostějov Příbram Litoměřice Břeclav"),
    ("cp1252", "Århus Tromsø Næstved Helsingør Hillerød Køge Sønderborg Brøndby Hjørring Ringkøbing Værløse"),
    ("cp1252", "Logroño Málaga León Córdoba Cádiz Almería Gijón Cáceres Jaén Coruña Alcañiz Peñíscola"),
    ("cp1252", "Besançon Nîmes Orléans Béziers Sète Angoulême Mâcon Alençon Périgueux Compiègne Évry"),
]


@pytest.mark.parametrize(("encoding", "towns"), TOWNS, ids=lambda value: value[:6])
def test_towns_keep_their_letters(tmp_path, encoding, towns):
    path = tmp_path / "towns.csv"
    rows = "".join(f"{size},{town}\n" for size, town in enumerate(towns.split() * 3))
    path.write_text("size,town\n" + rows, encoding)
    assert set(rosenblatt.train(path).classes) == set(towns.split())
