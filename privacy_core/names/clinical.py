"""Clinical terms: what a column's name suggests that it holds."""

import re

from privacy_core.names.genes import Style

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CAPITAL_KEY = re.compile(r"[A-Z]{4,}(?<![OPCU])ID")
_ID_GENE = re.compile(r"(?i:id|tel)[1-4](?!\d)")
# REDCap's checkboxes, with raw names or with labels, and a questionnaire's items.
_FORM_FIELD = re.compile(r".+___\w+|.+\(choice=.*\)|(?i:q|item|question)[_ .]?\d{1,3}[a-z]?", re.DOTALL)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BIRTH = _words(
    """birth birthdate birthday dob born geburtsdatum gebdat naissance nacimiento nascita nascimento
    geboortedatum"""
)
PLACE = _words("zip zipcode postcode postal city town county plz postleitzahl wohnort ville ciudad")
SITE = PLACE | _words(
    """site centre center hospital institution clinic ward region country state district province practice
    zentrum klinik standort centro hopital batch plate arm physician doctor surgeon"""
)
PERSONAL = BIRTH | _words(
    """age sex gender race ethnicity ethnic ancestry marital occupation education language nationality
    region country geschlecht sexe sexo sesso geslacht"""
)
# What an outsider may know about a patient.
DEMOGRAPHIC = PERSONAL | PLACE | _words("centre center hospital institution")
SENSITIVE = _words(
    """status relapse recurrence remission response event death dead deceased vital stage grade diagnosis
    subtype histology mutation hiv hpv hepatitis metastasis progression outcome disease psychiatric alcohol"""
)
DATE = _words("date dt dob dod datum fecha born died admitted discharged diagnosed enrolled")
DURATION = _words("days time since")
# None of these is a human gene's symbol. Tests that share one (CRP, ALB, AFP) are told apart by their values.
_MEASURED = _words(
    """os pfs dfs dss rfs efs pfi dfi dmfs survival time days months years year weeks followup follow dose
    cycles score bmi bsa weight height size purity ploidy tmb burden nodes packs pressure sbp dbp pulse
    temperature albumin creatinine bilirubin glucose cholesterol triglycerides sodium potassium calcium urea
    ferritin haemoglobin hemoglobin platelets neutrophils lymphocytes blasts ldh wbc rbc plt hb hgb hct alt
    ast alp ggt bun inr hdl ldl psa cea count level percent"""
)
CLINICAL = (
    DEMOGRAPHIC
    | SENSITIVE
    | _MEASURED
    | _words(
        """censor censored cnsr date group arm batch cohort treatment therapy tumor tumour ecog karnofsky kps
        gleason smoking smoker"""
    )
)
MEASURE = _MEASURED | _words(
    """age counts total reads depth coverage copies copy load cells platelet cost costs charge charges price
    income salary amount volume area length duration stay distance steps seconds minutes hours intensity
    concentration titre titer population beds visits admissions mutations grams ml ul mg"""
)
_KEY = _words("id uuid guid mrn ssn nhs pid phone telephone tel telefon mobile email passport pseudonym")
_NUMBER = _words("no nr num number nummer numero code key accession")


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(map(str.lower, _WORD.findall(name)))


def sounds_like_key(name: str) -> bool:
    """True for study_id, ADMISSIONID or phone, but not the genes ID1 and PPID, nor lipid or steroid."""
    if name.isupper() and name.isalnum():
        return name in ("SSN", "PHONE", "EMAIL") or bool(_CAPITAL_KEY.fullmatch(name))
    return mentions(name, _KEY) and not mentions(name, _MEASURED) and not _ID_GENE.search(name)


def sounds_like_number(name: str) -> bool:
    """True for chart_no or hospital_number, but not number_of_nodes."""
    words = [word.lower() for word in _WORD.findall(name)]
    return len(words) > 1 and words[-1] in _NUMBER and not mentions(name, MEASURE)


def sounds_clinical(name: str, style: int) -> bool:
    """Whether a name has a clinical word. In a gene's symbol the letters are no word: OS9 and HBA1 are genes."""
    if _FORM_FIELD.fullmatch(name):
        return True
    if style == Style.OTHER:
        return mentions(name, CLINICAL)
    return name.lower() in CLINICAL
