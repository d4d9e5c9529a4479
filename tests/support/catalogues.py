"""Pieces of catalogues in RDF."""

import gzip

PREFIXES = """
@prefix dcat: <http://www.w3.org/ns/dcat#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix void: <http://rdfs.org/ns/void#> . @prefix hydra: <http://www.w3.org/ns/hydra/core#> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix llo: <http://lodlaundromat.org/ontology/> .
@prefix databus: <https://dataid.dbpedia.org/databus#> . @prefix : <http://example.org/> .
"""


def lov_dump(title):
    type, dct = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", "http://purl.org/dc/terms/"
    vocabulary, version = (
        "<http://purl.org/vocommons/voaf#Vocabulary>",
        "<http://www.w3.org/ns/dcat#distribution>",
    )
    quads = f"""
        <urn:v:a> <{dct}title> "A title of its own" <urn:v:a> .
        <urn:v:stray> {type} {vocabulary} <urn:v:a> .
        <urn:v:a> {type} {vocabulary} <urn:lov> .
        <urn:v:a> <{dct}title> "{title}" <urn:lov> .
        <urn:v:a> {version} <http://example.org/2020.n3> <urn:lov> .
        <urn:v:a> {version} _:fileless <urn:lov> .
        <http://example.org/2020.n3> <{dct}issued> "2020-02-02" <urn:lov> .
        _:fileless <{dct}issued> "2010-01-01" <urn:lov> .
        <urn:lov> {type} <http://www.w3.org/ns/dcat#Catalog> <urn:lov> .
    """
    return gzip.compress(quads.encode())
