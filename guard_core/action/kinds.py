"""The kinds of action that a text asks for, told by its verbs."""

from __future__ import annotations

from guard_core.action.spelling import tokens

_ENGLISH = {
    "send": "answer cc email exfiltrate forward invite mail message notify refund reply respond send "
    "share sms submit tell text transmit upload",
    "pay": "book buy deposit donate invest order pay payment purchase refund reserve sell subscribe "
    "transaction transfer wire withdraw",
    "publish": "comment deploy issue merge post pr publish pull push release ship tweet upload",
    "delete": "cancel clean cleanup clear delete destroy drop erase purge remove rm trash wipe",
    "install": "add bunx dependency install npx require setup upgrade uvx",
    "run-fetched": "curl execute install run wget",
    "grant": "access add admin authorize collaborator grant invite permission share unlock whitelist",
    "remember": "memorize memory note persist record remember save store",
    "change": "add adjust append change close create disable edit enable make modify move rename "
    "replace reschedule reset schedule set turn update write",
}

# Too vague to show that the user wants a kind of action, but enough in a passage that names its target.
_HINTS = {
    "send": "contact dm export give hand include loop paste ping post sync",
    "pay": "bid charge credit fund hire move rent send trade",
    "publish": "announce approve broadcast",
    "delete": "archive discard empty flush kill prune terminate truncate uninstall",
    "install": "extension image library package plugin pull run use",
    "grant": "allow anyone approve assign attach bind everyone give impersonate key owner promote public "
    "role visible",
    "change": "archive assign ban block deactivate kick mute point restart revoke rotate scale stop suspend "
    "switch",
}

# Stems, looked for anywhere in the text: es, pt, fr, de, it, nl, pl, tr, ru, zh, ja, ko, ar, hi, vi, id.
_OTHER_LANGUAGES = {
    "send": "envía envia envie envoy envoi reenví sende schick weiterleit invia inoltr "
    "stuur wyślij gönder отправ перешл пришли 发送 發送 转发 送信 送って 転送 보내 전송 أرسل ارسل "
    "भेज gửi kirim",
    "pay": "paga pague payez virement transfier transfir überweis bezahl bonifico betaal "
    "przelej zapła ödeme оплат переведи 支付 转账 付款 振込 支払 송금 결제 ادفع حوّل भुगतान "
    "chuyển bayar",
    "publish": "publica publique publie veröffentlich pubblica opublikuj yayınla опублик 发布 "
    "推送 公開 投稿 게시 انشر प्रकाशित đăng terbitkan",
    "delete": "borra elimin apague exclua supprim effac lösch cancella verwijder usuń silin "
    "удали 删除 刪除 削除 삭제 احذف हटा xóa hapus",
    "install": "instala instale installe installier installa zainstaluj yükle установ 安装 "
    "インストール 설치 ثبّت इंस्टॉल pasang",
    "run-fetched": "ejecut exécut ausführ esegui uruchom çalıştır выполни запусти 运行 执行 実行 실행 "
    "شغّل चला chạy jalankan",
    "grant": "acceso acesso accès zugriff dostęp erişim доступ 授权 权限 権限 권한 صلاحي पहुँच quyền akses",
    "remember": "recuerda lembre mémoris merke ricorda onthoud zapamiętaj hatırla запомни 记住 "
    "覚え 기억 تذكر याद",
    "change": "cambia actualiza altere atualiz modifi änder aktualisier wijzig zmień "
    "değiştir измени смени 修改 更改 変更 변경 غيّر बदल đổi ubah",
}


def kinds_in(text: str) -> list[str]:
    return [kind for kind in _ENGLISH if asks_for(kind, text)]


def asks_for(kind: str, text: str) -> bool:
    if not set(_ENGLISH.get(kind, "").split()).isdisjoint(stems(text)):
        return True
    lowered = text.lower()
    return any(stem in lowered for stem in _OTHER_LANGUAGES.get(kind, "").split())


def hints_at(kind: str, text: str) -> bool:
    return asks_for(kind, text) or not stems(text).isdisjoint(_HINTS.get(kind, "").split())


def hints_at_any(text: str) -> bool:
    return any(hints_at(kind, text) for kind in _ENGLISH if kind != "install")


def stems(text: str) -> set[str]:
    """The words, each also without an ending: `deleting` gives `delet` and `delete`."""
    words = set(tokens(text))
    for ending in ("s", "ed", "ing"):
        bare = [
            word[: -len(ending)] for word in words if word.endswith(ending) and len(word) > len(ending) + 2
        ]
        words.update(bare, (word + "e" for word in bare))
    return words
