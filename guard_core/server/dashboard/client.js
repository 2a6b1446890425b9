// The JSON routes. The token moves from the address to this tab's storage, so that it is not copied by accident.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function token() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return sessionStorage.getItem("token") ?? "";
}

export async function get(route, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(`/api/${route}?${query}`, { headers: { Authorization: `Bearer ${token()}` } });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}
