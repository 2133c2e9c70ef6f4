// The order form of the conformance cases, in WinForms.
using System;
using System.Drawing;
using System.Linq;
using System.Runtime.InteropServices;
using System.Windows.Forms;

class WinFormsOrder : Form {
  readonly Order order;

  [DllImport("user32.dll")]
  static extern bool SetProcessDPIAware();

  [STAThread]
  static void Main(string[] arguments) {
    SetProcessDPIAware();
    Application.EnableVisualStyles();
    Application.Run(new WinFormsOrder(new Order(arguments)));
  }

  WinFormsOrder(Order order) {
    this.order = order;
    Text = order.Title;
    Font = new Font("Segoe UI", 12, GraphicsUnit.Pixel);
    StartPosition = FormStartPosition.Manual;
    Bounds = new Rectangle(100, 100, 640, 540);
    var customer = Field("Customer", new TextBox(), 36);
    Field("Quantity", new TextBox { Text = "1" }, 68);
    Add(this, new TextBox { AccessibleName = "Password", Text = Order.Password, UseSystemPasswordChar = true }, 12, 100, 340, 24);
    var wrap = Add(this, new CheckBox { Text = "Gift wrap" }, 12, 132, 120, 22);
    wrap.CheckedChanged += delegate { order.Set("giftWrap", wrap.Checked); };
    Add(this, new RadioButton { Text = "Standard", Checked = true }, 12, 158, 100, 22);
    var express = Add(this, new RadioButton { Text = "Express" }, 120, 158, 100, 22);
    express.CheckedChanged += delegate { order.Set("shipping", express.Checked ? "Express" : "Standard"); };
    var size = Add(this, new ComboBox { AccessibleName = "Size", DropDownStyle = ComboBoxStyle.DropDownList }, 12, 188, 340, 24);
    size.Items.AddRange(Order.Sizes);
    size.SelectedIndex = 0;
    size.SelectedIndexChanged += delegate { order.Set("size", size.Text); };
    var discount = Add(this, new TrackBar { AccessibleName = "Discount", Maximum = 100, AutoSize = false }, 12, 220, 340, 28);
    discount.ValueChanged += delegate { order.Set("discount", discount.Value); };
    var buttons = new[] { "Submit", "Refund", "Reset", "Coupon" }
      .Select((label, index) => Add(this, new Button { Text = label }, 12 + index * 86, 260, 80, 26)).ToArray();
    var notes = Field("Notes", new TextBox { Multiline = true, AcceptsReturn = true }, 298);
    notes.Height = 140;
    AddProducts();
    var status = Add(this, new Label { Text = "Ready" }, 12, 456, 300, 18);
    buttons[0].Click += delegate { status.Text = order.Submit(); };
    buttons[1].Enabled = false;
    buttons[2].Click += delegate { if (Confirms()) customer.Text = notes.Text = ""; };
    buttons[3].Click += delegate { buttons[3].Dispose(); order.Set("coupon", false); order.Record("Coupon"); };
    AddMenus();
    Shown += delegate { order.Save(); };
  }

  static T Add<T>(Control parent, T control, int x, int y, int width, int height) where T : Control {
    control.SetBounds(x, y, width, height);
    parent.Controls.Add(control);
    return control;
  }

  TextBox Field(string name, TextBox box, int y) {
    box.AccessibleName = name;
    box.TextChanged += delegate { order.Set(name.ToLowerInvariant(), box.Text); };
    return Add(this, box, 12, y, 340, 24);
  }

  void AddProducts() {
    var list = new ListView { AccessibleName = "Products", View = View.Details, MultiSelect = false, FullRowSelect = true };
    list.Columns.Add("Product", 200);
    list.Items.AddRange(order.Products.Select(name => new ListViewItem(name)).ToArray());
    list.ItemSelectionChanged += (sender, change) => { if (change.IsSelected) order.Set("product", change.Item.Text); };
    Add(this, list, 372, 36, 240, 260);
  }

  ToolStripMenuItem Command(string label) {
    return new ToolStripMenuItem(label, null, delegate { order.Record(label); });
  }

  void AddMenus() {
    var pdf = Command("As PDF");
    pdf.Enabled = false;
    MainMenuStrip = new MenuStrip();
    MainMenuStrip.Items.Add(new ToolStripMenuItem("File", null, Command("New"), new ToolStripMenuItem("Export", null, Command("As CSV"), pdf)));
    MainMenuStrip.Items.Add(new ToolStripMenuItem("Help", null, Command("About")));
    Controls.Add(MainMenuStrip);
  }

  bool Confirms() {
    order.Record("Reset");
    using (var dialog = new Form { Text = "Confirm", Font = Font, Size = new Size(260, 140), ShowInTaskbar = false }) {
      Add(dialog, new Label { Text = "Clear the form?" }, 20, 16, 200, 20);
      Add(dialog, new Button { Text = "Yes", DialogResult = DialogResult.Yes }, 20, 50, 80, 26);
      Add(dialog, new Button { Text = "No", DialogResult = DialogResult.No }, 120, 50, 80, 26);
      dialog.Shown += delegate { order.Set("dialogOpen", true); };
      var answer = dialog.ShowDialog(this);
      if (answer != DialogResult.Cancel) order.Record(answer.ToString());
      order.Set("dialogOpen", false);
      return answer == DialogResult.Yes;
    }
  }
}
